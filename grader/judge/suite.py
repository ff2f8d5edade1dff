"""Collects a hidden suite with pytest, sealed off from the caller's settings and plugins."""

import contextlib
import gc
import io
import os
import random
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import pytest

from grader.course.exercise import Exercise
from grader.errors import GraderError, UsageError
from grader.judge.authors import setting
from grader.judge.boundary import Unfit
from grader.judge.boundary.importing import Importer
from grader.judge.boundary.standin import StandInModule
from grader.judge.boundary.surroundings import noticing_seeds
from grader.judge.folders import current_folder, working_in
from grader.judge.plan import MARKERS, Step, plan
from grader.judge.runner import Runner
from grader.program.known_classes import Provided

T = TypeVar("T")

_UNUSED_PLUGINS = """
    terminal cacheprovider faulthandler doctest junitxml pastebin stepwise setuponly setupplan
    unraisableexception threadexception
"""


@dataclass(frozen=True)
class Suite:
    exercise: Exercise
    steps: list[Step]
    runner: Runner
    session: pytest.Session


def with_suite(exercise: Exercise, seed: int, work: Callable[[Suite], T]) -> T:
    """Collect the suite and hand it to `work`, which runs inside pytest's session.

    A test leaves state behind, so `work` may grade only one submission: see `pool.py`.
    """
    exercise.require_suite()
    collector = _Collector(exercise, work)
    plugins = [collector, collector.runner, collector.runner.guard]
    with _sealed(exercise, seed, collector.module) as output:
        status = pytest.main(_arguments(exercise), plugins)
    if collector.error:
        raise collector.error
    if status == pytest.ExitCode.INTERRUPTED and not collector.results:
        raise KeyboardInterrupt
    if status == pytest.ExitCode.USAGE_ERROR:  # A conftest.py that cannot be imported.
        raise UsageError(
            f"{exercise.private}: the suite does not load.\n{output.getvalue().strip()}"
        )
    if not collector.results:
        raise GraderError(f"pytest ended early. {output.getvalue().strip()[-500:]}")
    return collector.results[0]


def _arguments(exercise: Exercise) -> list[str]:
    return [
        *map(str, exercise.suite),
        f"--config-file={Path(__file__).with_name('sealed.ini')}",
        f"--rootdir={exercise.private}",
        f"--confcutdir={exercise.private}",
        # Made only if a test asks for `tmp_path`, and removed after each submission.
        f"--basetemp={Path(tempfile.gettempdir(), f'plygrade-{os.urandom(8).hex()}')}",
        "--import-mode=importlib",
        "--assert=plain",
        "--capture=sys",
        f"--timeout={exercise.spec.limits.wait_seconds + exercise.spec.limits.total_seconds}",
        *("-p", "pytest_timeout"),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
    ]


@contextlib.contextmanager
def _sealed(exercise: Exercise, seed: int, module: StandInModule) -> Iterator[io.StringIO]:
    environment, path, modules = dict(os.environ), list(sys.path), dict(sys.modules)
    bytecode = sys.dont_write_bytecode
    for name in environment:
        if name.startswith("PYTEST_"):
            del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.path[:] = [*filter(None, path), str(exercise.private)]  # Not the current folder.
    finders = Importer(module), Provided(exercise.files)
    sys.meta_path[:0] = finders
    sys.modules[exercise.module] = module
    sys.dont_write_bytecode = True
    setting.seed, setting.reference = seed, exercise.reference
    random.seed(seed)
    output = io.StringIO()
    try:
        with (
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
            noticing_seeds(),
            working_in(exercise.private),
        ):
            yield output
    finally:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in finders]
        os.environ.clear()
        os.environ.update(environment)
        sys.path[:], sys.dont_write_bytecode = path, bytecode
        # The suite's modules hold this stand-in, so the next collection must not find them.
        for name in sys.modules.keys() - modules.keys():
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
            if file.startswith((str(exercise.private), str(exercise.public))):
                del sys.modules[name]
        sys.modules.pop(exercise.module, None)
        if exercise.module in modules:
            sys.modules[exercise.module] = modules[exercise.module]


class _Collector(Generic[T]):
    def __init__(self, exercise: Exercise, work: Callable[[Suite], T]) -> None:
        self.module = StandInModule(exercise.module, exercise.wanted, exercise.terms)
        self.runner = Runner(exercise, self.module)
        self._folder = current_folder()
        self.results: list[T] = []
        self.error: BaseException | None = None
        self._exercise = exercise
        self._work = work

    def pytest_configure(self, config: pytest.Config) -> None:
        for description in MARKERS.values():
            config.addinivalue_line("markers", description)
        # Options of the terminal plugin, which pytest reads when it describes a failure.
        vars(config.option).update(verbose=0, tbstyle="line", showlocals=False, fulltrace=False)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect" and self.error is None:
            self.error = UsageError(self._explain(node.path, call.excinfo.value))

    def _explain(self, file: Path, error: BaseException) -> str:
        error = error.__cause__ or error  # pytest wraps a syntax or import error.
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno or 1))
        own = [place for place in places if Path(place[0]).is_relative_to(self._exercise.private)]
        where = "{}:{}".format(*own[-1]) if own else file
        if isinstance(error, Unfit):
            return f"{where}: this test {error}."
        return f"{where}: the suite does not load. {type(error).__name__}: {error}."

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        gc.freeze()  # Keeps pytest's own objects out of every collection, and every fork's way.
        gc.enable()
        try:
            if self.error is None:
                self._refuse_own_reference()
                steps = plan(self._exercise, session.items)
                for item in session.items:
                    item.add_marker(
                        pytest.mark.timeout(session.config.option.timeout), append=False
                    )
                self.runner.prepare(session.items)
                suite = Suite(self._exercise, steps, self.runner, session)
                with working_in(self._folder):
                    self.results.append(self._work(suite))
        except BaseException as error:
            self.error = error
        return True

    def _refuse_own_reference(self) -> None:
        """A suite that imports the reference by a longer name would give everyone full marks."""
        reference = str(self._exercise.reference)
        for name, module in list(sys.modules.items()):
            if (
                name.endswith(f".{self._exercise.module}")
                and vars(module).get("__file__") == reference
            ):
                raise UsageError(
                    f"{self._exercise.private}: the suite imports the reference, as {name}. "
                    f"Write `from {self._exercise.module} import ...` to test the student's code."
                )
