"""Collects a hidden suite with pytest, without the caller's pytest config and plugins."""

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
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig

from grader.causes import Uncrossable
from grader.errors import GraderError, NoScore, UsageError
from grader.host.listed_test import ListedTest
from grader.host.pytest_support.starting import common_arguments, disabling_arguments
from grader.judge.heartbeat import Heartbeat
from grader.judge.suite_api import setting
from grader.judge.suites.runner import HiddenTestRunner
from grader.judge.suites.separate import SeparateSuite
from grader.judge.suites.suite_copy import SuiteCopy
from grader.sandbox.program.known_classes import ProvidedModules

_DISABLED_PLUGINS = "terminal cacheprovider doctest junitxml threadexception warnings"
_MAX_IMPORT_SECONDS = 300


def collect(
    suite_copy: SuiteCopy,
    visible: Sequence[ListedTest],
    seed: int,
    is_strict: bool,
    heartbeat: Heartbeat,
    stack: contextlib.ExitStack,
) -> SeparateSuite:
    """Import the hidden tests, and keep pytest's session open until `stack` is closed.

    This changes the current folder, the output streams and the import system of the process. Raise
    UsageError if the tests cannot be imported.

    `visible` describes the exercise's visible tests. If `is_strict` is true, a test that mocks a
    library is refused even if the submission never uses what is mocked.
    """
    _isolate_process(suite_copy, seed)
    runner = HiddenTestRunner(suite_copy, seed, is_strict, heartbeat)
    errors = _ImportErrors(suite_copy)
    files_before = _open_files()
    threads_before = threading.active_count()
    _set_alarm(_MAX_IMPORT_SECONDS)
    try:
        session = _start_pytest(_arguments(suite_copy), [errors, runner], stack)
    except ConftestImportFailure as failure:
        raise errors.explain(failure.path, failure.cause) from None
    except pytest.UsageError as error:
        reason = suite_copy.with_real_paths(str(error))
        message = f"{suite_copy.exercise.private}: the suite does not load.\n{reason}"
        raise errors.first or UsageError(message) from None
    except (Exception, SystemExit) as error:
        if errors.places_in_suite(error):  # The suite called `sys.exit`, or its own hook failed.
            raise errors.first or errors.explain(suite_copy.exercise.private, error) from None
        message = suite_copy.with_real_paths(f"{type(error).__name__}: {error}")
        raise errors.first or GraderError(f"pytest ended early. {message[-500:]}") from None
    runner.after_import(session)
    _set_alarm(0)
    if errors.first:
        raise errors.first
    if Uncrossable.so_far:
        raise errors.explain(suite_copy.exercise.suite[0], Uncrossable.so_far[0])
    is_clean = _open_files() == files_before and threading.active_count() <= threads_before
    suite = SeparateSuite(suite_copy.exercise, seed, visible, runner)
    suite.can_be_forked = is_clean
    gc.freeze()  # The garbage collector need never look at pytest's objects.
    gc.enable()
    return suite


def _start_pytest(
    arguments: list[str], plugins: list[object], stack: contextlib.ExitStack
) -> pytest.Session:
    """Do what `pytest.main` does before it runs the first test. Closing `stack` does the rest."""
    os.environ["PYTEST_VERSION"] = pytest.__version__
    config = _prepareconfig(arguments, plugins)
    session = pytest.Session.from_config(config)
    stack.callback(_call_ignoring_errors, config._ensure_unconfigure)
    config._do_configure()
    config.hook.pytest_sessionstart(session=session)
    finish = config.hook.pytest_sessionfinish
    stack.callback(_call_ignoring_errors, finish, session=session, exitstatus=0)
    config.hook.pytest_collection(session=session)
    # We never run pytest's loop over the tests. But plugins such as pytest's logging plugin wrap
    # that loop to set things up for all tests, so their wrappers are entered here.
    for hook in reversed(config.hook.pytest_runtestloop.get_hookimpls()):
        if hook.wrapper or hook.hookwrapper:
            wrapper: Any = hook.function(*(session for _ in hook.argnames))
            next(wrapper)
            stack.callback(_call_ignoring_errors, wrapper.close)
    return session


def _call_ignoring_errors(function: Callable[..., object], **arguments: object) -> None:
    """Call one of pytest's clean-up hooks. An error there must not affect the scores."""
    with contextlib.suppress(Exception, Uncrossable):
        function(**arguments)


def _arguments(suite_copy: SuiteCopy) -> list[str]:
    exercise = suite_copy.exercise
    config_file = Path(__file__).with_name("sealed.ini")
    return [
        # The paths are relative, because pytest would take brackets in a folder's name for an id.
        *(str(path.relative_to(exercise.suite_folder)) for path in exercise.suite),
        *common_arguments(str(suite_copy.folder), str(config_file), str(suite_copy.temporary)),
        "--import-mode=importlib",
        "--capture=sys",
        *disabling_arguments(_DISABLED_PLUGINS.split()),
    ]


def _isolate_process(suite_copy: SuiteCopy, seed: int) -> None:
    """Hide the caller's folder, settings and plugins from pytest, and discard its output."""
    exercise = suite_copy.exercise
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    top = exercise.suite_folder
    folders = {suite_copy.folder / each.parent.relative_to(top) for each in exercise.suite}
    sys.path[:] = [entry for entry in sys.path if entry]  # "" would be the caller's folder.
    sys.path += map(str, sorted({suite_copy.folder, *folders}))
    sys.meta_path.insert(0, ProvidedModules(exercise.files))
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    refusal = ""
    if exercise.is_visible_part:
        refusal = "cannot be used in a visible test"
    elif len(exercise.parts) > 1:
        refusal = "cannot be used with several files"
    setting.use(seed, exercise.reference, refusal)
    os.chdir(suite_copy.folder)
    sys.stdout = sys.stderr = io.StringIO()


def _set_alarm(seconds: int) -> None:
    """Arrange for TimeoutError to be raised after this many seconds, on Linux. Zero cancels that.

    This limits the time for importing the suite. A worker imports the suite itself, and no other
    process enforces a time limit on that.
    """

    def give_up(*_: object) -> None:
        raise TimeoutError(f"importing it takes over {seconds} s")

    if sys.platform == "linux":
        if seconds:
            signal.signal(signal.SIGALRM, give_up)
        signal.alarm(seconds)


def _open_files() -> set[str]:
    """Return the files that this process has open.

    This works only on Linux, which is also the only system where judges are forked.
    """
    if sys.platform != "linux":
        return set()
    folder = "/proc/self/fd"
    files = {name: os.path.realpath(f"{folder}/{name}") for name in os.listdir(folder)}
    return {
        f"{name} {file}"
        for name, file in files.items()
        if file != os.devnull and os.path.lexists(f"{folder}/{name}")
    }


class _ImportErrors:
    """A pytest plugin that keeps the first error from importing the tests."""

    def __init__(self, suite_copy: SuiteCopy) -> None:
        self.first: Exception | None = None
        self._suite_copy = suite_copy

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when != "collect":
            return
        if self._suite_copy.exercise.is_visible_part:  # A shared host will run this file's tests.
            Uncrossable.so_far.clear()
        elif self.first is None:
            self.first = self.explain(node.path, call.excinfo.value)

    def places_in_suite(self, error: BaseException) -> list[tuple[str, int]]:
        """Return the file and line of each frame of the traceback that is in the suite's code."""
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno or 1))
        return [place for place in places if Path(place[0]).is_relative_to(self._suite_copy.root)]

    def explain(self, file: Path, error: BaseException) -> Exception:
        """Return the exception that tells the author why a test file could not be imported."""
        error = error.__cause__ or error  # pytest wraps a syntax or import error.
        own = self.places_in_suite(error)
        where = self._suite_copy.with_real_paths("{}:{}".format(*own[-1]) if own else str(file))
        exercise = self._suite_copy.exercise
        if isinstance(error, Uncrossable):
            return NoScore(f"{Path(where).name}: this test {error}.")
        imported = (getattr(error, "name", None) or "", *exercise.facts.suite.modules)
        for module in exercise.modules:
            has_package = any(name.endswith(f".{module}") for name in imported)
            if isinstance(error, ImportError) and has_package:
                return UsageError(
                    f"{where}: the suite imports the reference, by a longer name. "
                    f"Write `from {module} import ...` to test the student's code."
                )
        message = self._suite_copy.with_real_paths(str(error))
        fix = ""
        if isinstance(error, ModuleNotFoundError):
            from grader.installing import install_command

            fix = f" If that is a package, install it with `{install_command('PACKAGE')}`."
        reason = f"{type(error).__name__}: {message}"
        return UsageError(f"{where}: the suite does not load. {reason}.{fix}")
