"""Runs the hidden tests. It is a pytest plugin, for a suite that is separate."""

import contextlib
import os
import tempfile
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from grader.causes import UNCALLABLE, Cause, Stopped, Uncrossable
from grader.errors import GraderError, NoScore
from grader.host.pytest_support.markers import take_share
from grader.host.pytest_support.outcomes import Outcomes
from grader.host.pytest_support.saved_data import Pristine
from grader.judge.heartbeat import Pulse
from grader.judge.suites import separate_failures as failures
from grader.judge.suites.boundary.binding import Binding
from grader.judge.suites.boundary.bypasses import Bypasses
from grader.judge.suites.boundary.forwarding import Surroundings
from grader.judge.suites.boundary.opened import OpenedFiles
from grader.judge.suites.boundary.standin import StandInModule, State
from grader.judge.suites.plan import HiddenTest
from grader.judge.suites.suite_copy import Stage
from grader.results import Check, Crossing
from grader.sandbox.program.loading import Arrangements
from grader.sandbox.program.sessions import HiddenSession

_MOST_OVERRUNS = 3
"""That many checks for which a judge was killed use up a submission's time."""
_OVERRUN = Crossing("an answer that took the judge past its limits")


class Runner(Outcomes):
    def __init__(self, stage: Stage, seed: int, is_strict: bool) -> None:
        """It puts the stand-in in place, so it must be made before the suite is imported."""
        super().__init__()
        self._stage, self._state = stage, State(stage.exercise.terms)
        for module in stage.exercise.modules:
            StandInModule(stage, module, self._state)
        self._surroundings = Surroundings(stage, self._state, seed, is_strict)
        self._bypasses = Bypasses(stage)
        self.opened = OpenedFiles(stage)
        self._pristine: Pristine | None = None
        self._workers_temporary, tempfile.tempdir = tempfile.gettempdir(), str(stage.temporary)
        self.arrangements = Arrangements()

    def after_import(self, session: pytest.Session) -> None:
        self._bypasses.is_watching = self.opened.is_watching = False
        tempfile.tempdir = self._workers_temporary  # The stage's is emptied after each judge.
        self._pytest = session
        self.arrangements = self._surroundings.after_import()
        self._binding = Binding(self._state, self._stage.root, session.items)

    def run_all(
        self,
        tests: Sequence[HiddenTest],
        pulse: Pulse,
        overruns: Mapping[int, Cause],
        session: HiddenSession,
    ) -> Iterator[Check]:
        program = session.program
        self._serve(session)
        for number, test in enumerate(tests):
            if skipped := program.out_of_time(test.check):
                yield skipped
            elif number in overruns:
                program.spent += program.limits.total_seconds / _MOST_OVERRUNS + 1e-6
                yield replace(test.check.lost(overruns[number]), crossing=_OVERRUN)
            else:
                pulse.begin(number, test.listed.seconds or 0)
                later = (tests[n] for n in range(number + 1, len(tests)) if n not in overruns)
                yield self._run(test, next((t.item for t in later if not t.direct), None), session)
        self._release_fixtures()
        pulse.begin()

    def passes(self, test: HiddenTest, session: HiddenSession, seconds: float) -> bool:
        """For an edit that is being tried in the session's host. A test may run again and again."""
        if self._state.session is not session:
            self._serve(session)
        self._pristine = self._pristine or Pristine(self._pytest.items)
        self._pristine.restore(test.item)
        self._binding.release()
        listed = replace(test.listed, seconds=seconds, fresh_host=False)
        return self._run(replace(test, listed=listed), None, session).outcome == "passed"

    def _serve(self, session: HiddenSession) -> None:
        os.chdir(self._stage.folder)
        self.opened.is_watching, tempfile.tempdir = True, str(self._stage.temporary)
        self._state.session = session
        self._surroundings.serve(session)

    def _run(
        self, test: HiddenTest, following: pytest.Item | None, session: HiddenSession
    ) -> Check:
        if test.listed.fresh_host:
            session.restart(for_suite=True)
        if not session.is_alive:
            self._release_fixtures()  # They may hold objects of the host that is gone.
        self.failures.clear()
        session.begin(test.listed.seconds, test.listed.seconds)
        try:
            with self._surroundings.around(test.item), self._bypasses.watching():
                self._binding.bind(session, test.item)
                session.note_setup(is_used=self._binding.is_named_by(test.item))
                if test.direct:
                    test.direct()
                else:
                    test.item.ihook.pytest_runtest_protocol(item=test.item, nextitem=following)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.failures.append(("call", error))
        with contextlib.suppress(Uncrossable):
            trial = session.end()
            self._bypasses.review(test.check, trial)
        if refusal := self._refusal(test):
            if not self._goes_on_after_refusals():
                raise NoScore(refusal)
            Uncrossable.so_far.clear()
            return test.check.lost(Cause("cannot-cross"), assertion=refusal)
        check = replace(test.check, crossing=trial.crossing) if trial.crossing else test.check
        share = take_share(test.item)
        if not self.counted and not trial.cause:
            return check.passed().with_share(share)
        lost = failures.conclude(check, session, trial, self.counted, self._stage.root)
        return (
            lost if trial.cause and trial.cause.kind not in UNCALLABLE else lost.with_share(share)
        )

    def _refusal(self, test: HiddenTest) -> str:
        """What the test did that cannot cross, if anything."""
        for _, failure in self.failures:
            if isinstance(failure, GraderError):
                raise failure
        for refusal in Uncrossable.so_far:
            steps = failures.steps_of(refusal, self._stage.root)
            path, line = steps[-1] if steps else (test.item.path, (test.item.location[1] or 0) + 1)
            return f'{Path(path).name}:{line}, "{test.check.name}": this test {refusal}.'
        return ""

    def _goes_on_after_refusals(self) -> bool:
        """A visible test that cannot cross is left to a shared host, unless a retry is due."""
        wants_retry = any(type(each) is not Uncrossable for each in Uncrossable.so_far)
        return self._stage.exercise.is_visible_part and not wants_retry

    def _release_fixtures(self) -> None:
        try:
            self._pytest._setupstate.teardown_exact(None)
        except (Exception, Stopped, Uncrossable, pytest.fail.Exception):
            Uncrossable.so_far.clear()  # A fixture that cannot be torn down belongs to no check.

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        with self._surroundings.randomness.seeding(lasts=fixturedef.scope != "function"):
            return (yield)
