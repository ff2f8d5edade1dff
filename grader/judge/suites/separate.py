"""Collects a hidden suite with pytest, sealed off from the caller's settings and plugins."""

import contextlib
import gc
import io
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pytest

from grader.causes import Uncrossable
from grader.course.calls import Call
from grader.errors import GraderError, NoScore, UsageError
from grader.host.listed_test import ListedTest
from grader.judge import scoring
from grader.judge.checks.running import run_checks
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.suite_api import setting
from grader.judge.suites.plan import Plan, plan
from grader.judge.suites.runner import Runner
from grader.judge.suites.stage import Stage
from grader.judge.workers.supervision import Pulse
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.display import show_call
from grader.sandbox.program.known_classes import Provided
from grader.sandbox.program.program import load_own
from grader.sandbox.program.sessions import HiddenSession, PublicSession

if TYPE_CHECKING:
    from grader.feedback.suspects.inquiry import Tests

T = TypeVar("T")

_UNUSED_PLUGINS = """
    terminal cacheprovider faulthandler doctest junitxml pastebin stepwise setuponly setupplan
    unraisableexception threadexception warnings
"""
_IMPORT_SECONDS = 300
_MOST_RECORDED, _LONGEST_RECORDED = 300, 5000


@dataclass(frozen=True)
class Suite:
    """Running it leaves state behind, so each process may run it only once."""

    stage: Stage
    plan: Plan
    runner: Runner
    has_left_traces: bool
    """Whether importing it has left a file open or a thread running."""

    def blank(self, sandbox: Sandbox) -> Result:
        return scoring.blank_result(self.stage.exercise, self.plan.checks, sandbox)

    def score(self, attempt: Try, sandbox: Sandbox, pulse: Pulse) -> Scored | Interrupted:
        run = partial(
            run_checks,
            checks=self.plan.checks,
            tests=self.plan.visible,
            hidden=partial(self.runner.run_all, self.plan.tests, pulse, attempt.overruns),
            stop_at_failure=attempt.stop_at_failure,
            seed=setting.seed,
            on_time_out=pulse.tell,
        )
        blank, exercise = self.blank(sandbox), self.stage.exercise
        arrangements = self.runner.arrangements
        scored = scoring.score(attempt, blank, exercise, sandbox, run, pulse.tell, arrangements)
        if isinstance(scored, Scored) and self.runner.opened.names:
            return replace(scored, opened_by_suite=tuple(sorted(self.runner.opened.names)))
        return scored

    @property
    def hidden(self) -> list[ListedTest]:
        return [test.listed for test in self.plan.tests]

    def tests_to_try(self) -> "Tests":
        from grader.feedback.suspects.inquiry import Tests

        def passes(session: HiddenSession, number: int, seconds: float) -> bool:
            return self.runner.passes(self.plan.tests[number], session, seconds)

        return Tests(self.plan.visible, self.hidden, passes, self.runner.arrangements)

    def calls_to_reference(self, sandbox: Sandbox, pulse: Pulse) -> list[Call]:
        """The shortest first."""
        calls: dict[Call, None] = {}

        def witness(function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            if len(calls) < _MOST_RECORDED:
                with contextlib.suppress(ValueError, RecursionError):
                    calls[Call.parse(show_call(function, args, kwargs, _LONGEST_RECORDED))] = None

        exercise = self.stage.exercise
        session = HiddenSession(PublicSession(load_own(exercise.reference, exercise, sandbox)))
        session.witness = witness
        list(self.runner.run_all(self.plan.tests, pulse, {}, session))
        return sorted(calls, key=lambda call: len(call.text))


def collect(
    stage: Stage,
    visible: Sequence[ListedTest],
    seed: int,
    is_strict: bool,
    work: Callable[[Suite], T],
) -> T:
    """Hand the suite to `work`, which runs inside pytest's session.

    This takes over the process: its folder, its streams and its import system.
    """
    output = _seal(stage, seed)
    collector = _Collector(stage, visible, Runner(stage, seed, is_strict), work)
    _set_alarm(_IMPORT_SECONDS)
    status = pytest.main(_arguments(stage), [collector, collector.runner])
    if collector.error:
        raise collector.error
    if collector.results:
        return collector.results[0]
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    said = stage.real(output.getvalue().strip())
    if status == pytest.ExitCode.USAGE_ERROR:  # A conftest.py that cannot be imported.
        raise UsageError(f"{stage.exercise.private}: the suite does not load.\n{said}")
    raise GraderError(f"pytest ended early. {said[-500:]}")


def _arguments(stage: Stage) -> list[str]:
    return [
        # pytest takes brackets in a whole path for an id.
        *(str(path.relative_to(stage.exercise.suite_folder)) for path in stage.exercise.suite),
        f"--config-file={Path(__file__).with_name('sealed.ini')}",
        f"--rootdir={stage.folder}",
        f"--confcutdir={stage.folder}",
        f"--basetemp={stage.temporary / 'pytest'}",
        "--import-mode=importlib",
        "--assert=plain",
        "--capture=sys",
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
    ]


def _seal(stage: Stage, seed: int) -> io.StringIO:
    """Gives what pytest will write to."""
    exercise = stage.exercise
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    top = exercise.suite_folder
    folders = {stage.folder / each.parent.relative_to(top) for each in exercise.suite}
    own = map(str, sorted({stage.folder, *folders}))
    sys.path[:] = [*filter(None, sys.path), *own]  # Not the caller's folder.
    sys.meta_path.insert(0, Provided(exercise.files))
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    refusal = ""
    if exercise.is_visible_part:
        refusal = "cannot be used in a visible test"
    elif len(exercise.parts) > 1:
        refusal = "cannot be used with several files"
    setting.use(seed, exercise.reference, refusal)
    os.chdir(stage.folder)
    sys.stdout = sys.stderr = output = io.StringIO()
    return output


def _set_alarm(seconds: int) -> None:
    """It limits the import of a suite, where a worker does that and nothing watches it."""

    def give_up(*_: object) -> None:
        raise TimeoutError(f"importing it takes over {seconds} s")

    if sys.platform == "linux":
        if seconds:
            signal.signal(signal.SIGALRM, give_up)
        signal.alarm(seconds)


def _open_files() -> set[str]:
    """Where that can be told. Only there is a suite collected once for many judges."""
    folder = "/proc/self/fd"
    names = os.listdir(folder) if sys.platform == "linux" else ()
    files = {name: os.path.realpath(f"{folder}/{name}") for name in names}
    return {
        f"{name} {file}"
        for name, file in files.items()
        if file != os.devnull and os.path.lexists(f"{folder}/{name}")
    }


class _Collector(Generic[T]):
    def __init__(
        self,
        stage: Stage,
        visible: Sequence[ListedTest],
        runner: Runner,
        work: Callable[[Suite], T],
    ) -> None:
        self.runner = runner
        self.results: list[T] = []
        self.error: BaseException | None = None
        self._stage, self._visible, self._work = stage, visible, work
        self._files, self._threads = _open_files(), threading.active_count()

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when != "collect":
            return
        if self._stage.exercise.is_visible_part:  # That file's tests are left to a shared host.
            Uncrossable.so_far.clear()
        elif self.error is None:
            self.error = self._explain(node.path, call.excinfo.value)

    def _explain(self, file: Path, error: BaseException) -> Exception:
        error = error.__cause__ or error  # pytest wraps a syntax or import error.
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno or 1))
        own = [place for place in places if Path(place[0]).is_relative_to(self._stage.root)]
        where = self._stage.real("{}:{}".format(*own[-1]) if own else str(file))
        exercise = self._stage.exercise
        if isinstance(error, Uncrossable):
            return NoScore(f"{Path(where).name}: this test {error}.")
        imported = (getattr(error, "name", None) or "", *exercise.terms.suite.modules)
        longer = [m for m in exercise.modules if any(n.endswith(f".{m}") for n in imported)]
        if isinstance(error, ImportError) and longer:
            return UsageError(
                f"{where}: the suite imports the reference, by a longer name. "
                f"Write `from {longer[0]} import ...` to test the student's code."
            )
        said = self._stage.real(str(error))
        fix = ""
        if isinstance(error, ModuleNotFoundError):
            from grader.installing import install_command

            fix = f" If that is a package, install it with `{install_command('PACKAGE')}`."
        return UsageError(f"{where}: the suite does not load. {type(error).__name__}: {said}.{fix}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            self.runner.after_import(session)
            _set_alarm(0)
            if Uncrossable.so_far and self.error is None:
                self.error = self._explain(self._stage.exercise.suite[0], Uncrossable.so_far[0])
            if self.error is None:
                has_traces = (
                    _open_files() != self._files or threading.active_count() > self._threads
                )
                suite = Suite(
                    self._stage,
                    plan(self._stage, self._visible, session.items),
                    self.runner,
                    has_traces,
                )
                gc.freeze()  # Collecting need never look at pytest's objects.
                gc.enable()
                self.results.append(self._work(suite))
        except BaseException as error:
            self.error = error
        return True
