"""What a handout has in place of a hidden suite: the visible checks and the practice inputs."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from grader.causes import Cause
from grader.course import handout
from grader.course.exercise import Exercise
from grader.course.practice import from_body
from grader.errors import counted
from grader.judge.checks.explaining import cause_of, explain
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.practice import attempt, wrong_answers
from grader.judge.checks.suite import Suite
from grader.points import total
from grader.results import WAITING, Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession


class HandoutSuite(Suite):
    def __init__(self, exercise: Exercise) -> None:
        """Raise UsageError if the handout's points do not fit its checks."""
        shares, tests = exercise.handout.shares, exercise.handout.tests
        checks = visible_checks(exercise, tests)
        if len(shares) != len(checks) or total(shares) > exercise.spec.points:
            raise handout.damaged(exercise.yaml_file)
        checks = [replace(c, max_score=share) for c, share in zip(checks, shares, strict=True)]
        super().__init__(exercise, seed=0, checks=checks, visible=tests)
        self.practice = from_body(exercise.handout.practice)
        self._drills = {name: self._drill(name) for name in self.practice.functions}
        waiting = Check(WAITING, WAITING, True, exercise.spec.points - total(shares))
        self._waiting = waiting.lost(Cause("waits-for-teacher"))

    def blank(self, sandbox: Sandbox) -> Result:
        spec = self.exercise.spec
        return replace(
            super().blank(sandbox),
            checks=(*self.checks, *self._drills.values(), self._waiting),
            pending=self._waiting.max_score + spec.max_score - spec.points,
        )

    def run_further_checks(self, program: Program) -> Sequence[Check]:
        drilled = [self._practise(program, name, check) for name, check in self._drills.items()]
        return *drilled, self._waiting

    def _drill(self, function: str) -> Check:
        """Return the check, worth no points, for all the practice inputs of one function."""
        count = sum(case.call.function == function for case in self.practice.cases)
        name = f"practice: {function} ({counted(count, 'input')})"
        return Check(name, name, False, Fraction(0))

    def _practise(self, program: Program, function: str, check: Check) -> Check:
        cases, session = self.practice.cases, PublicSession(program)
        if not session.offers(function):
            case = next(case for case in cases if case.call.function == function)
            return check.lost(cause_of(program, attempt(session, case)))
        for number, answer in wrong_answers(program, cases, function):
            assert isinstance(answer, PublicAnswer)  # A handout has only public cases.
            return check.lost(explain(program, cases[number].call, cases[number], answer)[0])
        return check.passed()
