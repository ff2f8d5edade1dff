"""The suite of a handout, which has visible checks and practice inputs but no hidden tests."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from grader.causes import Cause
from grader.course import handout
from grader.course.exercise import Exercise
from grader.course.practice import from_json_data
from grader.errors import count_with_noun
from grader.judge.checks.explaining import cause_of, explain
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.practice import ask_practice_case, wrong_answers
from grader.judge.checks.suite import Suite
from grader.points import total
from grader.results import WAITING, Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession


class HandoutSuite(Suite):
    """The checks that students can run themselves, and one placeholder for all hidden tests."""

    def __init__(self, exercise: Exercise) -> None:
        """Build the checks. Raise UsageError if the handout's stored points do not fit them."""
        shares, tests = exercise.handout.shares, exercise.handout.tests
        checks = visible_checks(exercise, tests)
        if len(shares) != len(checks) or total(shares) > exercise.spec.points:
            raise handout.damaged_error(exercise.yaml_file)
        checks = [
            replace(check, max_score=share) for check, share in zip(checks, shares, strict=True)
        ]
        super().__init__(exercise, seed=0, checks=checks, visible=tests)
        self.practice = from_json_data(exercise.handout.practice)
        self._practice_checks = {
            name: self._practice_check(name) for name in self.practice.functions
        }
        waiting = Check(WAITING, WAITING, True, exercise.spec.points - total(shares))
        self._waiting = waiting.lost(Cause("waits-for-teacher"))

    def blank(self, sandbox: Sandbox) -> Result:
        spec = self.exercise.spec
        return replace(
            super().blank(sandbox),
            checks=(*self.checks, *self._practice_checks.values(), self._waiting),
            pending=self._waiting.max_score + spec.max_score - spec.points,
        )

    def run_further_checks(self, program: Program) -> Sequence[Check]:
        practised = [
            self._run_practice(program, name, check)
            for name, check in self._practice_checks.items()
        ]
        return *practised, self._waiting

    def _practice_check(self, function: str) -> Check:
        """Return the check, worth no points, for all the practice inputs of one function."""
        count = sum(case.call.function == function for case in self.practice.cases)
        name = f"practice: {function} ({count_with_noun(count, 'input')})"
        return Check(name, name, False, Fraction(0))

    def _run_practice(self, program: Program, function: str, check: Check) -> Check:
        """Run one function on its practice inputs, and return its check with the outcome."""
        cases, session = self.practice.cases, PublicSession(program)
        if not session.offers(function):
            case = next(case for case in cases if case.call.function == function)
            return check.lost(cause_of(program, ask_practice_case(session, case)))
        for number, answer in wrong_answers(program, cases, function):
            assert isinstance(answer, PublicAnswer)  # A handout has only public cases.
            cause, _ = explain(program, cases[number].call, cases[number], answer)
            return check.lost(cause)
        return check.passed()
