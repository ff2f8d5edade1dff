"""A hidden suite that runs in the same process as the submission. The judge never imports it."""

from collections.abc import Iterator, Mapping, Sequence

from grader.causes import Cause
from grader.course.bundles import hidden_bundle
from grader.course.exercise import Exercise
from grader.host.listed_test import ListedTest
from grader.judge.checks.plan import plan_checks
from grader.judge.checks.shared_tests import SharedTests, list_tests
from grader.judge.checks.suite import Suite
from grader.results import Check
from grader.sandbox.base import Sandbox
from grader.sandbox.program.sessions import HiddenSession


class SharedSuite(Suite):
    """A suite whose hidden tests run in a shared host, for an exercise with `isolation: shared`."""

    def __init__(
        self, exercise: Exercise, seed: int, visible: Sequence[ListedTest], sandbox: Sandbox
    ) -> None:
        """Collect the hidden tests in a host that has the reference in place of a submission."""
        self.bundle = hidden_bundle(exercise)
        hidden = list_tests(exercise, self.bundle, sandbox, seed)
        super().__init__(exercise, seed, plan_checks(exercise, visible, hidden), visible, hidden)

    def run_hidden(self, session: HiddenSession, overruns: Mapping[int, Cause]) -> Iterator[Check]:
        # There are never any overruns here, because the judge runs none of the tests' code.
        checks = [check for check in self.checks if check.hidden]
        return SharedTests(session.program, self.bundle, self.seed).run(self.hidden, checks)
