"""Runs the hidden tests of a `separate` exercise in the judge, and gives each check its outcome."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from grader.causes import UNCALLABLE, Cause, Stopped, Uncrossable
from grader.errors import GraderError, NoScore, UsageError
from grader.host.listed_test import ListedTest
from grader.host.pytest_support.markers import describe_tests, take_share
from grader.host.pytest_support.outcomes import BasePlugin, RecordedError
from grader.host.pytest_support.saved_data import SavedData
from grader.judge.checks.failures import lost_check
from grader.judge.checks.plan import plan_checks
from grader.judge.heartbeat import Heartbeat
from grader.judge.suites.boundary.binding import Binding
from grader.judge.suites.boundary.bypasses import BypassDetector
from grader.judge.suites.boundary.forwarding import SetupForwarder
from grader.judge.suites.boundary.opened import OpenedFiles
from grader.judge.suites.boundary.standin import StandInModule, StandInState
from grader.judge.suites.direct_calls import DirectCall, direct_call_for
from grader.judge.suites.separate_failures import describe_failure, places_in_suite
from grader.judge.suites.suite_copy import SuiteCopy
from grader.results import Check, Crossing
from grader.sandbox.program.loading import ImportTimeSetup
from grader.sandbox.program.sessions import HiddenSession

_MAX_OVERRUNS = 3
"""The number of tests that may get a judge killed before the submission's total time is gone."""
_OVERRUN = Crossing("an answer that took the judge past its limits")


@dataclass(frozen=True)
class _HiddenTest:
    check: Check
    item: pytest.Item
    listed: ListedTest
    direct: DirectCall | None
    """The way to call the test without pytest, or None if the test needs pytest."""


class HiddenTestRunner(BasePlugin):
    """The judge's pytest plugin. It runs each test with the student's code in another process."""

    def __init__(
        self, suite_copy: SuiteCopy, seed: int, is_strict: bool, heartbeat: Heartbeat
    ) -> None:
        """Install proxies for the student's modules. Call this before importing the suite.

        If `is_strict` is true, a test that mocks a library is refused even if the submission never
        uses what is mocked.
        """
        super().__init__()
        self._suite_copy = suite_copy
        self._heartbeat = heartbeat
        self._state = StandInState(suite_copy.exercise.facts)
        for module in suite_copy.exercise.modules:
            StandInModule(suite_copy, module, self._state)
        self._forwarder = SetupForwarder(suite_copy, self._state, seed, is_strict)
        self.randomness = self._forwarder.randomness
        self._bypasses = BypassDetector(suite_copy)
        self.opened = OpenedFiles(suite_copy)
        self._tests: list[_HiddenTest] = []
        self._saved_data: SavedData | None = None
        self._original_tempdir = tempfile.gettempdir()
        tempfile.tempdir = str(suite_copy.temporary)
        self.arrangements = ImportTimeSetup()

    def after_import(self, session: pytest.Session) -> None:
        """Record the settings that the suite changed on import, so that each host can apply them.

        This also stops watching which files are opened and processes started, until the tests run.
        """
        self._bypasses.is_watching = False
        self.opened.is_watching = False
        # The worker needs its own folder back, because the copy's is emptied between judges.
        tempfile.tempdir = self._original_tempdir
        self._pytest = session
        self.arrangements = self._forwarder.after_import()
        self._binding = Binding(self._state, self._suite_copy.root, session.items)

    def plan(self, visible: Sequence[ListedTest]) -> tuple[list[Check], list[ListedTest]]:
        """Create a check for each hidden test that pytest collected, and divide the points.

        Return all the exercise's checks, and a description of each hidden test. `visible` describes
        the visible tests. Raise UsageError if a marker is invalid, or the weights do not fit the
        points.
        """
        try:
            described = describe_tests(self._pytest.items)
            hidden = [listed for listed, _ in described]
            checks = plan_checks(self._suite_copy.exercise, visible, hidden)
        except UsageError as error:
            raise UsageError(self._suite_copy.with_real_paths(str(error))) from None
        hidden_checks = checks[len(checks) - len(hidden) :]
        self._tests = [
            _HiddenTest(check, item, listed, direct_call_for(item))
            for check, (listed, item) in zip(hidden_checks, described, strict=True)
        ]
        return checks, hidden

    def run_all(self, session: HiddenSession, overruns: Mapping[int, Cause]) -> Iterator[Check]:
        """Run the hidden tests in order, and yield each test's check with its outcome.

        `overruns` has the tests that took an earlier judge past its time or memory limit, by index.
        They fail without being run again.
        """
        program = session.program
        self._connect(session)
        for number, test in enumerate(self._tests):
            if skipped := program.out_of_time(test.check):
                yield skipped
            elif number in overruns:
                # The tiny extra makes sure that rounding leaves no time after the last overrun.
                program.spent += program.limits.total_seconds / _MAX_OVERRUNS + 1e-6
                yield replace(test.check.lost(overruns[number]), crossing=_OVERRUN)
            else:
                self._heartbeat.beat(number, test.listed.seconds or 0)
                following = None if test.direct else self._next_pytest_item(number, overruns)
                yield self._run(test, following, session)
        self._release_fixtures()
        self._heartbeat.beat()

    def passes(self, session: HiddenSession, number: int, seconds: float) -> bool:
        """Run the hidden test with this index again, and return whether the program passes it.

        Feedback uses this to try out small edits to the submission in the host.
        """
        test = self._tests[number]
        if self._state.session is not session:
            self._connect(session)
        if self._saved_data is None:
            self._saved_data = SavedData(self._pytest.items)
        self._saved_data.restore(test.item)
        self._binding.release()
        listed = replace(test.listed, seconds=seconds, fresh_host=False)
        return self._run(replace(test, listed=listed), None, session).outcome == "passed"

    def _next_pytest_item(self, number: int, overruns: Mapping[int, Cause]) -> pytest.Item | None:
        """Return the next test that pytest will run, so that it can keep that test's fixtures."""
        for later in range(number + 1, len(self._tests)):
            if later not in overruns and not self._tests[later].direct:
                return self._tests[later].item
        return None

    def _connect(self, session: HiddenSession) -> None:
        """Send the suite's calls of the student's code to the program in `session` from now on.

        This also makes the suite's folder the current folder.
        """
        os.chdir(self._suite_copy.folder)
        tempfile.tempdir = str(self._suite_copy.temporary)
        self.opened.is_watching = True
        self._state.session = session
        self._forwarder.connect(session)

    def _run(
        self, test: _HiddenTest, following: pytest.Item | None, session: HiddenSession
    ) -> Check:
        """Run one hidden test, and return its check with the outcome.

        `following` is the next test that pytest will run, whose fixtures it keeps. Raise NoScore if
        the test does something that cannot work with the student's code in another process.
        """
        if test.listed.fresh_host:
            session.restart(for_suite=True)
        if not session.is_alive:
            self._release_fixtures()  # They may hold objects that lived in the old host.
        self.errors.clear()
        session.begin(test.listed.seconds, test.listed.seconds)
        try:
            with self._forwarder.during_test(test.item), self._bypasses.watching():
                self._binding.bind(session, test.item)
                session.note_setup(is_used=self._binding.is_used_by(test.item))
                if test.direct:
                    test.direct.function(**test.direct.arguments)
                else:
                    test.item.ihook.pytest_runtest_protocol(item=test.item, nextitem=following)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.errors.append(RecordedError("call", error))
        with contextlib.suppress(Uncrossable):  # It is still listed in `Uncrossable.so_far`.
            trial = session.end()
            self._bypasses.review(test.check, trial)
        for recorded in self.errors:
            if isinstance(recorded.error, GraderError):
                raise recorded.error
        if Uncrossable.so_far:
            return self._refuse(test)

        check = replace(test.check, crossing=trial.crossing) if trial.crossing else test.check
        share = take_share(test.item)
        first_failure = self.first_failure()
        if not first_failure and not trial.cause:
            return check.passed().with_share(share)
        failure = describe_failure(first_failure, trial, session, self._suite_copy.root)
        lost = lost_check(check, failure, session.program)
        if trial.cause and trial.cause.kind not in UNCALLABLE:
            return lost  # After a timeout or a crash, the test's partial score does not count.
        return lost.with_share(share)

    def _refuse(self, test: _HiddenTest) -> Check:
        """Raise NoScore for a test that did something which cannot work across two processes.

        A visible test can be left to a shared host instead, so its check is returned as skipped.
        """
        refusal = Uncrossable.so_far[0]
        places = places_in_suite(refusal, self._suite_copy.root)
        path, line = places[-1] if places else (test.item.path, (test.item.location[1] or 0) + 1)
        message = f'{Path(path).name}:{line}, "{test.check.name}": this test {refusal}.'
        # A subclass of Uncrossable asks for a retry, which `scoring.score` arranges.
        needs_retry = any(type(each) is not Uncrossable for each in Uncrossable.so_far)
        if needs_retry or not self._suite_copy.exercise.is_visible_part:
            raise NoScore(message)
        Uncrossable.so_far.clear()
        return test.check.lost(Cause("cannot-cross"), assertion=message)

    def _release_fixtures(self) -> None:
        """Tear down every fixture. An error here belongs to no check, so it is ignored."""
        try:
            self._pytest._setupstate.teardown_exact(None)
        except (Exception, Stopped, Uncrossable, pytest.fail.Exception):
            Uncrossable.so_far.clear()
