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
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig

from grader.causes import Uncrossable
from grader.errors import GraderError, NoScore, UsageError
from grader.host.listed_test import ListedTest
from grader.judge.heartbeat import Pulse
from grader.judge.suite_api import setting
from grader.judge.suites.plan import plan
from grader.judge.suites.runner import Runner
from grader.judge.suites.separate import SeparateSuite
from grader.judge.suites.suite_copy import Stage
from grader.sandbox.program.known_classes import Provided

_UNUSED_PLUGINS = """
    terminal cacheprovider faulthandler doctest junitxml pastebin stepwise setuponly setupplan
    unraisableexception threadexception warnings
"""
_IMPORT_SECONDS = 300


@contextlib.contextmanager
def collect(
    stage: Stage, visible: Sequence[ListedTest], seed: int, is_strict: bool, pulse: Pulse
) -> Iterator[SeparateSuite]:
    """Import the hidden tests, and keep pytest's session open until the `with` block ends.

    This takes over the process: its current folder, its streams and its import system.
    It raises UsageError if the tests cannot be imported.
    """
    _seal(stage, seed)
    runner, errors = Runner(stage, seed, is_strict), _ImportErrors(stage)
    files_before, threads_before = _open_files(), threading.active_count()
    _set_alarm(_IMPORT_SECONDS)
    with contextlib.ExitStack() as stack:
        try:
            session = stack.enter_context(_pytest_session(_arguments(stage), [errors, runner]))
        except ConftestImportFailure as failure:
            raise errors.explain(failure.path, failure.cause) from None
        except pytest.UsageError as error:
            said = f"{stage.exercise.private}: the suite does not load.\n{stage.real(str(error))}"
            raise errors.first or UsageError(said) from None
        except (Exception, SystemExit) as error:
            said = stage.real(f"{type(error).__name__}: {error}")
            raise errors.first or GraderError(f"pytest ended early. {said[-500:]}") from None
        runner.after_import(session)
        _set_alarm(0)
        if errors.first:
            raise errors.first
        if Uncrossable.so_far:
            raise errors.explain(stage.exercise.suite[0], Uncrossable.so_far[0])
        is_clean = _open_files() == files_before and threading.active_count() <= threads_before
        tests = plan(stage, visible, session.items)
        suite = SeparateSuite(stage.exercise, seed, tests, runner, pulse)
        suite.can_be_forked = is_clean
        gc.freeze()  # The garbage collector need never look at pytest's objects.
        gc.enable()
        yield suite


@contextlib.contextmanager
def _pytest_session(arguments: list[str], plugins: list[object]) -> Iterator[pytest.Session]:
    """Do what `pytest.main` does, with the body of the `with` block as its loop over the tests."""
    os.environ["PYTEST_VERSION"] = pytest.__version__
    config = _prepareconfig(arguments, plugins)
    session = pytest.Session.from_config(config)
    with contextlib.ExitStack() as stack:
        stack.callback(_clean_up, config._ensure_unconfigure)
        config._do_configure()
        config.hook.pytest_sessionstart(session=session)
        stack.callback(_clean_up, config.hook.pytest_sessionfinish, session=session, exitstatus=0)
        config.hook.pytest_collection(session=session)
        # Plugins wrap that loop to set things up for all tests, as pytest's logging plugin does.
        for hook in reversed(config.hook.pytest_runtestloop.get_hookimpls()):
            if hook.wrapper or hook.hookwrapper:
                wrapper: Any = hook.function(*(session for _ in hook.argnames))
                next(wrapper)
                stack.callback(_clean_up, wrapper.close)
        yield session


def _clean_up(function: Callable[..., object], **arguments: object) -> None:
    """Call one of pytest's last hooks. If a suite's own hook fails there, the scores stand."""
    with contextlib.suppress(Exception, Uncrossable):
        function(**arguments)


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


def _seal(stage: Stage, seed: int) -> None:
    """Hide the caller's folder, settings and plugins from pytest, and discard its output."""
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
    sys.stdout = sys.stderr = io.StringIO()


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


class _ImportErrors:
    """A pytest plugin that keeps the first error from importing the tests."""

    def __init__(self, stage: Stage) -> None:
        self.first: Exception | None = None
        self._stage = stage

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when != "collect":
            return
        if self._stage.exercise.is_visible_part:  # That file's tests are left to a shared host.
            Uncrossable.so_far.clear()
        elif self.first is None:
            self.first = self.explain(node.path, call.excinfo.value)

    def explain(self, file: Path, error: BaseException) -> Exception:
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
