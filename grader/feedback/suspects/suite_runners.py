"""The kinds of `VariantRunner`: one for each way in which a test of the suite is run."""

from collections.abc import Callable, Sequence
from typing import Any

from grader.course.calls import Call
from grader.feedback.suspects.cases import TestCase, action_for
from grader.feedback.suspects.runners import VariantRunner
from grader.feedback.suspects.variants import Chunk
from grader.host.listed_test import ListedTest
from grader.judge.checks.notebook_run import NotebookRun
from grader.judge.checks.shared_tests import SharedTests
from grader.judge.suites.separate import SeparateSuite
from grader.sandbox.host_process import Host
from grader.sandbox.program.display import show_call
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import HiddenSession, PublicSession

_WORK_PER_REQUEST = 400
"""A message between the judge and a host counts as this many steps of the student's code."""
_MAX_RECORDED_CALLS = 60
_MAX_RECORDED_CALL_LENGTH = 3000


class SeparateRunner(VariantRunner):
    """Runs the hidden tests in this process and an edited program in a host, as grading does."""

    def __init__(
        self,
        program: Program,
        chunks: Sequence[Chunk],
        on_work: Callable[[], None],
        suite: SeparateSuite | None,
    ) -> None:
        """Prepare to run edited copies of a program. `suite` may be None if no test is run."""
        super().__init__(program, chunks, on_work)
        self._suite = suite
        self._tests_only_make_calls = True
        """False once any test has done more with the program than call its functions."""

    def _start_host(self) -> Host:
        self._session = HiddenSession(PublicSession(self._program))
        self._session.begin()
        return self._session.link.host

    def _passes_test(self, case: TestCase, seconds: float, output: str) -> bool:
        """Run a hidden test, record the calls that it makes, and return whether it passes.

        If the test only makes calls with literal arguments, they are stored in `case.actions` for
        the host to repeat. The test then has to run again only for an edited program that gives new
        answers to those calls.
        """
        assert self._suite and case.test_number is not None
        session, link = self._session, self._session.link
        calls: list[str] = []

        def record_call(function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            if len(calls) < _MAX_RECORDED_CALLS and case.recorded_calls != []:
                calls.append(show_call(function, args, kwargs, _MAX_RECORDED_CALL_LENGTH))
            else:
                calls.append("")  # The call is still counted, but cannot be replayed.

        session.on_call = record_call
        first_serial = link.serial
        has_passed = self._suite.passes(session, case.test_number, seconds)
        request_count = link.serial - first_serial
        self.work += _WORK_PER_REQUEST * (request_count + link.callbacks)
        if request_count != len(calls):
            self._tests_only_make_calls = False

        if case.recorded_calls is None:
            case.actions = self._actions_to_replay(calls)
            case.recorded_calls = calls if case.actions else []
        elif output and calls == case.recorded_calls[: len(calls)] and link.host.alive:
            case.verdicts[output] = has_passed
        return has_passed

    def _actions_to_replay(self, calls: Sequence[str]) -> list[list[Any]]:
        """Return instructions for a host to repeat all of a test's calls, or [] if it cannot."""
        if not self._tests_only_make_calls:
            return []
        try:
            return [action_for(Call.parse(text), with_arguments=True) for text in calls]
        except ValueError:
            return []


class SharedRunner(VariantRunner):
    """Runs the tests under pytest in the same host as the edited copy of the student's program."""

    def __init__(
        self,
        program: Program,
        chunks: Sequence[Chunk],
        on_work: Callable[[], None],
        shared_tests: SharedTests,
        tests: Sequence[ListedTest],
    ) -> None:
        super().__init__(program, chunks, on_work)
        self._shared_tests = shared_tests
        self._tests = tests

    def _start_host(self) -> Host:
        return self._shared_tests.host_for(self._tests[0])

    def _passes_test(self, case: TestCase, seconds: float, output: str) -> bool:
        assert case.test_number is not None
        return self._shared_tests.passes(self._tests[case.test_number], seconds)


class NotebookRunner(VariantRunner):
    """Runs an edited notebook from its first cell up to one of the teacher's tests."""

    def __init__(
        self,
        program: Program,
        chunks: Sequence[Chunk],
        on_work: Callable[[], None],
        run: NotebookRun,
        tests: Sequence[ListedTest],
    ) -> None:
        super().__init__(program, chunks, on_work)
        self._notebook = run
        self._tests = tests

    def _start_host(self) -> Host:
        return self._notebook.live_host()

    def _passes_test(self, case: TestCase, seconds: float, output: str) -> bool:
        assert case.test_number is not None
        return self._notebook.passes_trial(self._tests[case.test_number].title)
