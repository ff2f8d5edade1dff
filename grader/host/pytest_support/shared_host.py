"""A shared host: pytest and the submission in one process. The judge says which test is next."""

import builtins
import contextlib
import linecache
import os
import random
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Generator
from dataclasses import asdict
from importlib import import_module
from typing import Any, NoReturn

import pytest

from grader.errors import UsageError
from grader.games.counting import TooMuchWork
from grader.host import edit_trials, python, statements, tracebacks
from grader.host.capture import Capture
from grader.host.methods import report_methods
from grader.host.protocol import wire
from grader.host.protocol.handles import text_of
from grader.host.pytest_support import markers, processes
from grader.host.pytest_support.expected_values import expectation_in
from grader.host.pytest_support.imports import Imports
from grader.host.pytest_support.outcomes import Outcomes, asserts, skips
from grader.host.pytest_support.patch_targets import missing_target
from grader.host.pytest_support.randomness import Randomness
from grader.host.pytest_support.saved_data import Pristine
from grader.host.pytest_support.starting import run_pytest
from grader.host.tripwires import Tripwires, note_opened

_LONGEST_TEXT, _MOST_PRINTED = 6000, 2000


class SharedHost(Outcomes):
    def __init__(
        self, order: dict[str, Any], send: Callable[[list[Any]], None], receive: Callable[[], Any]
    ) -> None:
        super().__init__()
        self._order, self._send, self._receive = order, send, receive
        self._imports = Imports(order)
        self._captures = Capture(1, order["output"]), Capture(2, order["output"])
        self._unloadable: list[tuple[str, dict[str, Any]]] = []
        self._suite = {os.path.join(order["folder"], name) for name in order["suite"]}
        self._trials: tuple[edit_trials.Trials, Pristine] | None = None
        """These are made when the first edit of the program is tried."""
        self._randomness: Randomness | None = None

    def run(self) -> None:
        self._prepare()
        try:
            run_pytest(self._order, self)
        except BaseException as error:  # A conftest.py, or the settings.
            self._unloadable.append(("", self._describe(getattr(error, "cause", error))))
        self._send(["collected", [], self._unloadable, ""])

    def _prepare(self) -> None:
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
            self._randomness = Randomness(order["seed"], with_numpy=bool(generator))
        sys.modules["grader.judge.suite_api"].setting.use(order["seed"], None, order["refusal"])
        if files := sys.modules.get("gradescope_utils.autograder_utils.files"):
            files.check_submitted_files.__defaults__ = (folder,)
        self._imports.install()
        if order["left-out"]:
            Tripwires(self._trip).lay_on_files(set(map(os.path.abspath, order["left-out"])))
        if order["methods"]:
            report_methods(self._imports.files, order["top"], self._send)
        if order["traced"]:
            note_opened(order["traced"], self._send)
        if order["watched"]:
            note_opened(order["watched"], self._send, self._imports.files)

    def _trip(self, label: str) -> None:
        self._send(["tripped", label])
        os._exit(1)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._unloadable.append(("", self._describe(excinfo.value)))

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File):
            self._send(["collecting", collector.nodeid])

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, Any]:
        report = yield
        if excinfo := getattr(getattr(report, "call", None), "excinfo", None):
            error = excinfo.value
            is_wrapped = isinstance(error, pytest.Collector.CollectError)
            cause = error.__cause__ or error if is_wrapped else error
            self._unloadable.append((collector.nodeid, self._describe(cause)))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
        self._imports.end_collection()
        if self._randomness:
            self._randomness.after_import()
        self._run_examples()
        if self._order["visible"]:  # Or pytest's progress would pass for the student's output.
            session.config.get_terminal_writer()._file = Capture(1, 0).text
        rows, fault, tests = [], "", {}
        try:
            tests = markers.cases_of(session.items)
            if self._order["lists"]:
                rows = [asdict(each) for each, _ in markers.listed(session.items)]
        except UsageError as error:
            fault = str(error)
        items = {(test, n): e for test, own in tests.items() for n, e in enumerate(own, start=1)}
        self._send(["collected", rows, self._unloadable, fault])
        while True:
            if (message := self._receive())[0] in edit_trials.MESSAGES:
                self._try_edit(message, session)
            elif item := items.get(tuple(message[1])):
                self._send(["tested", *self._test(item, items.get(tuple(message[2])))])
            else:
                self._send(["absent"])

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        if not self._randomness:
            return (yield)
        with self._randomness.seeding(lasts=fixturedef.scope != "function"):
            return (yield)

    def _run_examples(self) -> None:
        """So that the tests meet the state that they meet in the judge. No answer is looked at."""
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
            work = self._imports.files, self._send, self._take_output, self._suite
            self._trials = edit_trials.Trials(*work), Pristine(session.items)
        self._trials[0].obey(message)

    def _test(self, item: pytest.Item, following: pytest.Item | None) -> list[Any]:
        """Its failure if any, its share of the points if any, and whether this host is spoilt."""
        self.failures.clear()
        self._take_output()
        if self._trials:
            self._trials[1].restore(item)
        if self._randomness:
            self._randomness.begin(item.nodeid)
        threads, is_spoilt = processes.threads(), False
        try:
            if name := self._imports.lacked_by(item):
                item.session._setupstate.teardown_exact(following)
                raise NameError(f"name {name!r} is not defined", name=name)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:
            self.failures.append(("call", error))
            is_spoilt = not isinstance(error, NameError)
        share = markers.take_share(item)
        failure = self._describe(self.counted[0][1], item) if self.counted else None
        is_spoilt = is_spoilt or (bool(failure) and processes.has_more_than(threads))
        return [failure, None if share is None else str(share), is_spoilt]

    def _take_output(self) -> str:
        for capture in self._captures:
            try:  # noqa: SIM105
                capture.text.flush()
            except ValueError:  # A test has closed or detached it.
                pass
        return "".join(each.take() for each in self._captures)[-_MOST_PRINTED:]

    def _describe(self, error: BaseException, item: pytest.Item | None = None) -> dict[str, Any]:
        if isinstance(error, MemoryError):
            os._exit(python.OUT_OF_MEMORY)
        text, printed = self._words_for(error, item), self._take_output().strip()
        text = text.replace(os.path.join(self._order["folder"], ""), "")
        if doctest := _failed_doctest(error):
            error = getattr(doctest, "exc_info", (None, AssertionError()))[1]
        return {
            **tracebacks.describe(error, self._imports.files),
            "kind": "skips" if skips(error) else "asserts" if asserts(error) else "raises",
            "name": _missing_name(error),
            "unpatched": missing_target(error),
            "work": asdict(error.cause) if isinstance(error, TooMuchWork) else None,
            "words": text[-_LONGEST_TEXT:] + f"\nPrinted:\n{printed}" * bool(printed),
        }

    def _words_for(self, error: BaseException, item: pytest.Item | None) -> str:
        """For a visible test, all that pytest says. Else the suite's last lines, and the error."""
        if self._trials:
            return ""
        if item and self._order["visible"]:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return str(item.repr_failure(pytest.ExceptionInfo.from_exception(error)))
        steps = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
        own = [each for each in steps if each[0] in self._suite or each[0] in self._imports.files]
        lines = [f"{path}:{n}: {linecache.getline(path, n).strip()}" for path, n in own[-3:]]
        said = text_of(error)
        if isinstance(error, pytest.FixtureLookupError):
            said = f"fixture {error.argname!r} not found. List its plugin under `packages`"
        elif example := getattr(_failed_doctest(error), "example", None):
            said = f"{example.source.strip()} should give {example.want.strip() or 'nothing'}"
        lines.append(f"{type(error).__name__}: {said}"[:1000].removesuffix(": "))
        if due := expectation_in(error):
            lines.append(f"expected {due.subject} to be {due.words}{due.value!r:.300}")
        return "\n".join(lines)


def _failed_doctest(error: BaseException) -> Any:
    is_doctests = type(error).__module__ in ("doctest", "_pytest.doctest")
    return getattr(error, "failures", [error])[0] if is_doctests else None


def _missing_name(error: BaseException) -> str:
    found = re.search(r"(?:name|module .* attribute|have the attribute) '(\w+)'", text_of(error))
    is_about_a_name = isinstance(error, (NameError, AttributeError, ImportError))
    return found[1] if found and is_about_a_name else ""


def serve(reads: int, writes: int, program: str, environment: dict[str, str]) -> NoReturn:
    """Be a shared host until the judge hangs up. A new process is to run the Python `program`."""

    def send(message: list[Any]) -> None:
        data = wire.encode(message)
        while data:
            data = data[write(writes, data) :]

    def receive() -> list[Any]:
        return wire.decode(reader.readline() or exit(0))

    write, exit = os.write, os._exit  # A test may patch either.
    try:
        reader = open(reads, "rb", closefd=False)  # noqa: SIM115
        python.act_as_python()
        send(["ready"])
        order = receive()[1]
        os.environ.update(environment)
        processes.prepare(program, order["temporary"], (reads, writes), send)
        SharedHost(order, send, receive).run()
        receive()
    except MemoryError:
        exit(python.OUT_OF_MEMORY)
    finally:
        exit(1)
