"""Runs the hidden tests. It is a pytest plugin that keeps each failure, and renders none."""

import contextlib
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

from grader.causes import Cause, Stopped, Uncrossable
from grader.errors import GraderError, NoScore
from grader.judge import failures
from grader.judge.boundary.binding import Binding
from grader.judge.boundary.bypasses import Bypasses
from grader.judge.boundary.standin import StandInModule
from grader.judge.boundary.surroundings import Surroundings
from grader.judge.plan import HiddenTest
from grader.judge.stage import Stage
from grader.judge.supervision import Pulse
from grader.program.checks import out_of_time
from grader.program.loading import Arrangements
from grader.program.sessions import HiddenSession
from grader.results import Check

_MOST_OVERRUNS = 3
"""That many checks for which a judge was killed use up a submission's time."""


class Runner:
    def __init__(self, stage: Stage, seed: int, is_strict: bool) -> None:
        """It puts the stand-in in place, so it must be made before the suite is imported."""
        self._stage = stage
        self._module = StandInModule(stage)
        self._surroundings = Surroundings(stage, self._module, seed, is_strict)
        self._bypasses = Bypasses(stage)
        self._failures: list[tuple[str, BaseException]] = []
        self.arrangements = Arrangements()

    def after_import(self, session: pytest.Session) -> None:
        self._bypasses.is_watching = False
        self._pytest = session
        self.arrangements = self._surroundings.after_import()
        self._binding = Binding(self._module.__state__, self._stage.root, session.items)

    def run_all(
        self,
        tests: Sequence[HiddenTest],
        pulse: Pulse,
        overruns: Mapping[int, Cause],
        session: HiddenSession,
    ) -> Iterator[Check]:
        program = session.program
        os.chdir(self._stage.folder)
        self._module.__state__.session = session
        self._surroundings.serve(session)
        for number, test in enumerate(tests):
            if skipped := out_of_time(program, test.check):
                yield skipped
            elif number in overruns:
                program.spent += program.limits.total_seconds / _MOST_OVERRUNS + 1e-6
                yield test.check.lost(overruns[number])
            else:
                pulse.begin(number, test.seconds or 0)
                later = (tests[n] for n in range(number + 1, len(tests)) if n not in overruns)
                yield self._run(test, next((t.item for t in later if not t.direct), None), session)
        self._release_fixtures()
        pulse.begin()

    def _run(
        self, test: HiddenTest, following: pytest.Item | None, session: HiddenSession
    ) -> Check:
        if test.fresh_host:
            session.restart()
        if not session.is_alive:
            self._release_fixtures()  # They may hold objects of the host that is gone.
        self._failures.clear()
        session.begin(test.seconds, test.seconds)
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
            self._failures.append(("call", error))
        with contextlib.suppress(Uncrossable):
            trial = session.end()
            self._bypasses.review(test.check, trial)
        self._stop_unless_exact(test)
        # A fault while tearing down says nothing about the answers.
        found = [
            each for each in self._failures if each[0] != "teardown" or failures.asserts(each[1])
        ]
        if not found and not trial.cause:
            return test.check.passed()
        return failures.conclude(test.check, session, trial, found, self._stage.root)

    def _stop_unless_exact(self, test: HiddenTest) -> None:
        for _, failure in self._failures:
            if isinstance(failure, GraderError):
                raise failure
        for refusal in Uncrossable.so_far:
            steps = failures.steps_of(refusal, self._stage.root)
            path, line = steps[-1] if steps else (test.item.path, (test.item.location[1] or 0) + 1)
            raise NoScore(f'{Path(path).name}:{line}, "{test.check.name}": this test {refusal}.')

    def _release_fixtures(self) -> None:
        try:
            self._pytest._setupstate.teardown_exact(None)
        except (Exception, Stopped, Uncrossable, pytest.fail.Exception):
            Uncrossable.so_far.clear()  # A fixture that cannot be torn down belongs to no check.

    @pytest.hookimpl
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        if call.excinfo is not None:
            self._failures.append((call.when, call.excinfo.value))
        outcome: Any = "passed" if call.excinfo is None else "failed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A subtest that skips leaves its test as it is."""
        is_part = isinstance(report, pytest.SubtestReport)
        if is_part and report.failed and failures.skips(self._failures[-1][1]):
            self._failures.pop()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        with self._surroundings.randomness.seeding(lasts=fixturedef.scope != "function"):
            return (yield)
