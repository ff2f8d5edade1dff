"""A suite that runs in a shared host. The judge never imports it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from grader.course.bundles import Bundle, hidden_bundle
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.host.listed_test import ListedTest
from grader.judge import scoring
from grader.judge.checks.plan import plan
from grader.judge.checks.running import run_checks
from grader.judge.checks.shared_tests import SharedTests, list_tests
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.workers.supervision import Pulse
from grader.results import Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.sessions import HiddenSession

if TYPE_CHECKING:
    from grader.feedback.suspects.inquiry import Tests


@dataclass(frozen=True)
class SharedSuite:
    """It is used as `suite.Suite` is."""

    exercise: Exercise
    seed: int
    bundle: Bundle
    visible: Sequence[ListedTest]
    hidden: Sequence[ListedTest]
    checks: list[Check]
    has_left_traces = False

    @classmethod
    def collect(
        cls, exercise: Exercise, seed: int, visible: Sequence[ListedTest], sandbox: Sandbox
    ) -> "SharedSuite":
        bundle = hidden_bundle(exercise)
        hidden = list_tests(exercise, bundle, sandbox, seed)
        return cls(exercise, seed, bundle, visible, hidden, plan(exercise, visible, hidden))

    def blank(self, sandbox: Sandbox) -> Result:
        return scoring.blank_result(self.exercise, self.checks, sandbox)

    def score(self, attempt: Try, sandbox: Sandbox, pulse: Pulse) -> Scored | Interrupted:
        """No check can overrun here, since the judge runs none of its code."""
        run = partial(
            run_checks,
            checks=self.checks,
            tests=self.visible,
            hidden=self._run_hidden,
            stop_at_failure=attempt.stop_at_failure,
            seed=self.seed,
            on_time_out=pulse.tell,
        )
        return scoring.score(attempt, self.blank(sandbox), self.exercise, sandbox, run, pulse.tell)

    def _run_hidden(self, session: HiddenSession) -> Iterator[Check]:
        checks = [check for check in self.checks if check.hidden]
        return SharedTests(session.program, self.bundle, self.seed).run(self.hidden, checks)

    def tests_to_try(self) -> "Tests":
        from grader.feedback.suspects.inquiry import Tests

        return Tests(self.visible, self.hidden, shared=(self.bundle, self.seed))

    def calls_to_reference(self, sandbox: Sandbox, pulse: Pulse) -> list[Call]:
        """They are made inside the host, where the judge does not see them."""
        return []
