"""Runs pytest and the submission in one process, which is a shared host.

The judge asks for one test at a time. Its side of the conversation is
`judge/checks/shared_tests.py`.
"""

import builtins
import contextlib
import linecache
import os
import random
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict
from importlib import import_module
from typing import Any, NoReturn

import pytest

from grader.errors import UsageError
from grader.games.counting import TooMuchWork
from grader.host import edit_trials, statements, tracebacks
from grader.host.capture import Capture
from grader.host.methods import report_methods
from grader.host.protocol import wire
from grader.host.protocol.references import text_of
from grader.host.pytest_support import doctest_files, markers, processes
from grader.host.pytest_support.expected_values import expectation_in
from grader.host.pytest_support.imports import StudentImporter
from grader.host.pytest_support.outcomes import BasePlugin, RecordedError, ending_of
from grader.host.pytest_support.patch_targets import missing_target
from grader.host.pytest_support.randomness import Randomness
from grader.host.pytest_support.saved_data import SavedData
from grader.host.pytest_support.starting import run_pytest
from grader.host.tracer import OuterCalls, Tracer
from grader.host.tripwires import Tripwires, report_opened_files

_MAX_FAILURE_LENGTH = 6000
_MAX_PRINTED_LENGTH = 2000
_MAX_SUMMARY_LENGTH = 1000
_TRACEBACK_LINES = 3
_SUITE_API = "grader.judge.suite_api"
"""This package may not import from the judge, but a shared host has that module loaded already."""


class SharedHost(BasePlugin):
    """The pytest plugin of a shared host. It runs each test only when the judge asks for it."""

    def __init__(
        self, order: dict[str, Any], send: Callable[[list[Any]], None], receive: Callable[[], Any]
    ) -> None:
        """Prepare to run tests with `order`, the settings that the judge has sent.

        `SharedTests._order` in `judge/checks/shared_tests.py` lists its keys.
        """
        super().__init__()
        self._order = order
        self._send = send
        self._receive = receive
        self._imports = StudentImporter(order)
        self._captures = Capture(1, order["output"]), Capture(2, order["output"])
        self._collection_errors: list[tuple[str, dict[str, Any]]] = []
        """The id and the error of each file that failed to collect. "" stands for all files."""
        self._suite = {os.path.join(order["folder"], name) for name in order["suite"]}
        self._trials: edit_trials.EditRunner | None = None
        """The object that tries edits of the program, once the search for a suspect line starts."""
        self._saved_data: SavedData | None = None
        self._tracer: Tracer | OuterCalls | None = None
        """The trace function for the next test, if the judge has asked to watch it."""

    def run(self) -> None:
        """Collect the tests, and serve the judge's requests. Return only if pytest cannot start."""
        self._prepare()
        try:
            run_pytest(self._order, self)
        except BaseException as error:  # There is an error in a conftest.py or in pytest's config.
            self._collection_errors.append(("", self._describe(getattr(error, "cause", error))))
        self._send(["collected", [], self._collection_errors, ""])

    def _prepare(self) -> None:
        """Set up the folder, the output streams, the seeds and the import hooks for the tests."""
        order, folder = self._order, self._order["folder"]
        os.chdir(folder)
        sys.path.insert(0, folder)
        sys.argv = ["pytest"]
        sys.stdout, sys.stderr = (each.text for each in self._captures)
        sys.__stdout__, sys.__stderr__ = sys.stdout, sys.stderr  # type: ignore[misc,assignment]
        vars(builtins)["__annotation__"] = statements.annotation
        if order["notebook"]:
            vars(builtins)["display"] = lambda *values, **options: None
        random.seed(order["seed"])
        if generator := sys.modules.get("numpy.random"):
            generator.seed(order["seed"] % 2**32)
        if order["seeds-each-test"]:
            self.randomness = Randomness(order["seed"], with_numpy=bool(generator))
        sys.modules[_SUITE_API].setting.use(order["seed"], None, order["refusal"])
        if files := sys.modules.get("gradescope_utils.autograder_utils.files"):
            files.check_submitted_files.__defaults__ = (folder,)
        self._imports.install()
        if order["left-out"]:
            Tripwires(self._on_tripwire).watch_missing_files(
                set(map(os.path.abspath, order["left-out"]))
            )
        if order["methods"]:
            report_methods(self._imports.files, order["top"], self._send)
        if order["traced"]:
            report_opened_files(order["traced"], self._send)
        if order["watched"]:
            report_opened_files(order["watched"], self._send, self._imports.files)

    def _on_tripwire(self, label: str) -> None:
        self._send(["tripped", label])
        os._exit(1)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._collection_errors.append(("", self._describe(excinfo.value)))

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File):
            self._send(["collecting", collector.nodeid])

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, Any]:
        report = yield
        if excinfo := getattr(getattr(report, "call", None), "excinfo", None):
            error = excinfo.value
            if isinstance(error, pytest.Collector.CollectError):  # It wraps the real error.
                error = error.__cause__ or error
            self._collection_errors.append((collector.nodeid, self._describe(error)))
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        if not isinstance(item, pytest.DoctestItem):
            return (yield)
        with doctest_files.ignoring_debug_prints(item, self._imports.files):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
        self._imports.end_collection()
        if self.randomness:
            self.randomness.after_import()
        self._run_examples()
        if self._order["visible"]:  # Pytest's progress must not be taken for the student's output.
            session.config.get_terminal_writer()._file = Capture(1, 0).text
        items = self._report_collection(session)
        while True:
            message = self._receive()
            if message[0] in edit_trials.MESSAGES:
                self._try_edit(message, session)
            elif message == ["watch", "steps"]:
                self._tracer = Tracer(self._imports.files, self._send_step)
            elif message == ["watch", "calls"]:
                self._tracer = OuterCalls(self._imports.files, self._send)
            elif item := items.get(tuple(message[1])):
                self._run_test(item, following=items.get(tuple(message[2])))
            else:
                self._send(["absent"])

    def _report_collection(self, session: pytest.Session) -> dict[tuple[str, int], pytest.Item]:
        """Tell the judge which tests pytest has collected, and about any errors in doing so.

        Return pytest's items, by the test's name and the number of its parametrized case.
        """
        tests = {}
        rows = []
        marker_error = ""
        try:
            tests = markers.group_cases(session.items)
            if self._order["lists"]:
                rows = [asdict(test) for test, _ in markers.describe_tests(session.items)]
        except UsageError as error:
            marker_error = str(error)
        self._send(["collected", rows, self._collection_errors, marker_error])
        return {
            (test, number): item
            for test, cases in tests.items()
            for number, item in enumerate(cases, start=1)
        }

    def _run_examples(self) -> None:
        """Run the exercise's visible examples on the student's code, and ignore their results.

        The judge also runs the examples before it runs the tests itself. So the tests find the
        program in the same state here as there.
        """
        for example in self._order["examples"]:
            names: dict[str, Any] = {}
            for module in reversed(self._order["modules"]):
                with contextlib.suppress(BaseException):
                    names |= vars(import_module(module))
            for statement in example:
                with contextlib.suppress(BaseException):
                    exec(statement, names)

    def _try_edit(self, message: list[Any], session: pytest.Session) -> None:
        if self._trials is None:
            self._trials = edit_trials.EditRunner(
                self._imports.files, self._send, self._take_output, self._suite
            )
            self._trials.watch_for_processes()
            self._saved_data = SavedData(session.items)
        self._trials.handle_message(message)

    def _run_test(self, item: pytest.Item, following: pytest.Item | None) -> None:
        """Run one test, and send its result to the judge.

        The message has the test's failure, any partial credit that the test awarded, and whether
        this host must be replaced. `following` is the next test, whose fixtures pytest keeps.
        """
        self.errors.clear()
        self._take_output()
        if self._saved_data:
            self._saved_data.restore(item)
        if self.randomness:
            self.randomness.seed_for(item.nodeid)
        threads_before = threading.active_count()
        needs_new_host = False
        try:
            if name := self._imports.missing_name_used_by(item):
                item.session._setupstate.teardown_exact(following)
                raise NameError(f"name {name!r} is not defined", name=name)
            with self._watching():
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:
            self.errors.append(RecordedError("call", error))
            needs_new_host = not isinstance(error, NameError)
        share = markers.take_share(item)
        failure = None
        if first := self.first_failure():
            failure = self._describe(first.error, item)
            needs_new_host = needs_new_host or processes.has_leftovers(threads_before)
        self._send(["tested", failure, None if share is None else str(share), needs_new_host])

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        """Trace the student's code in the `with` block, if the judge has asked for that."""
        tracer, self._tracer = self._tracer, None
        if tracer:
            sys.settrace(tracer)
        try:
            yield
        finally:
            if tracer:
                sys.settrace(None)

    def _send_step(self, message: list[Any]) -> None:
        if printed := self._take_output():
            self._send(["printed", printed])
        self._send(message)

    def _take_output(self) -> str:
        """Return the end of what was printed since the last call."""
        for capture in self._captures:
            try:  # noqa: SIM105
                capture.text.flush()
            except ValueError:  # A test has closed or detached the stream.
                pass
        return "".join(each.take() for each in self._captures)[-_MAX_PRINTED_LENGTH:]

    def _describe(self, error: BaseException, item: pytest.Item | None = None) -> dict[str, Any]:
        """Return an exception as plain data, which `shared_failures.parse_failure` reads."""
        if isinstance(error, MemoryError):
            os._exit(wire.OUT_OF_MEMORY)
        text = self._failure_text(error, item)
        text = text.replace(os.path.join(self._order["folder"], ""), "")[-_MAX_FAILURE_LENGTH:]
        if printed := self._take_output().strip():
            text += f"\nPrinted:\n{printed}"
        if doctest := doctest_files.failed_doctest(error):
            error = getattr(doctest, "exc_info", (None, AssertionError()))[1]
        return {
            **tracebacks.describe(error, self._imports.files),
            "ending": ending_of(error),
            "missing-name": _missing_name(error),
            "patch-target": missing_target(error),
            "needs-reference": isinstance(error, sys.modules[_SUITE_API].ReferenceUnavailable),
            "work": asdict(error.cause) if isinstance(error, TooMuchWork) else None,
            "numpy": doctest_files.numpy_difference_in(doctest, item),
            "details": text,
        }

    def _failure_text(self, error: BaseException, item: pytest.Item | None) -> str:
        """Return the text that describes a test's failure.

        A test that students may see gets pytest's full report. Otherwise the text has the last
        lines of the traceback, and the error. During the search for a suspect line nobody reads it,
        so it is empty.
        """
        if self._trials:
            return ""
        if item and self._order["visible"]:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                report = str(item.repr_failure(pytest.ExceptionInfo.from_exception(error)))
            return doctest_files.with_whole_statement(report, doctest_files.failed_doctest(error))
        places = []
        for frame, line in traceback.walk_tb(error.__traceback__):
            path = frame.f_code.co_filename
            if path in self._suite or path in self._imports.files:
                places.append((path, line))
        lines = [
            f"{path}:{line}: {linecache.getline(path, line).strip()}"
            for path, line in places[-_TRACEBACK_LINES:]
        ]
        message = text_of(error)
        if isinstance(error, pytest.FixtureLookupError):
            fix = "Define it in conftest.py, or list its plugin under `packages`"
            message = f"fixture {error.argname!r} not found. {fix}"
        elif hasattr(doctest := doctest_files.failed_doctest(error), "example"):
            message = doctest_files.describe(doctest)
        lines.append(f"{type(error).__name__}: {message}"[:_MAX_SUMMARY_LENGTH].removesuffix(": "))
        if expected := expectation_in(error):
            value = f"{expected.prefix}{expected.value!r:.300}"
            lines.append(f"expected {expected.subject} to be {value}")
        return "\n".join(lines)


def _missing_name(error: BaseException) -> str:
    """Return the name that an exception reports as missing, or "" if it reports none.

    This reads the exception's text, because `from m import name` and `mock.patch` put the name in
    no attribute.
    """
    found = re.search(r"(?:name|module .* attribute|have the attribute) '(\w+)'", text_of(error))
    is_about_a_name = isinstance(error, (NameError, AttributeError, ImportError))
    return found[1] if found and is_about_a_name else ""
