"""Grades in a handout: the visible checks and the practice inputs, with no hidden suite."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from grader.causes import Cause
from grader.course import handout
from grader.course.exercise import Exercise
from grader.errors import counted
from grader.feedback import tutor
from grader.feedback.observing import attempt, wrong_answers
from grader.feedback.store import from_body
from grader.points import total
from grader.program import scoring
from grader.program.answers import PublicAnswer
from grader.program.checks import run_checks
from grader.program.explaining import cause_of, explain
from grader.program.loading import Recipe
from grader.program.plan import visible_checks
from grader.program.program import Program
from grader.program.sessions import PublicSession
from grader.program.stuck import Stuck
from grader.results import WAITING, Check, Result
from grader.sandbox.base import Sandbox
from grader.submissions.model import Submission


class HandoutJudge:
    """It grades as `judge.entry.Judge` does, in this process."""

    def __init__(self, exercise: Exercise, sandbox: Sandbox) -> None:
        self._exercise, self._sandbox = exercise, sandbox
        shares, checks = exercise.handout.shares, visible_checks(exercise, exercise.handout.tests)
        if len(shares) != len(checks) or total(shares) > exercise.spec.points:
            raise handout.damaged(exercise.yaml_file)
        self._visible = [
            replace(c, max_score=share) for c, share in zip(checks, shares, strict=True)
        ]
        self._practice = from_body(exercise.handout.practice)
        self._drills = {name: self._drill(name) for name in self._practice.functions}
        waiting = Check(WAITING, WAITING, True, exercise.spec.points - total(shares))
        self._waiting = waiting.lost(Cause("waits-for-teacher"))

    @cached_property
    def blank(self) -> Result:
        spec, checks = self._exercise.spec, [*self._visible, *self._drills.values(), self._waiting]
        blank = scoring.blank_result(self._exercise, checks, self._sandbox)
        return replace(blank, pending=self._waiting.max_score + spec.max_score - spec.points)

    def grade(
        self,
        submission: Submission,
        with_feedback: bool = True,
        with_lines: bool = False,
        on_score: Callable[[Result], None] | None = None,
    ) -> Result:
        scored = scoring.with_patience(partial(self._score, submission))
        if not (with_feedback and scored.awaits_feedback):
            return scored.result
        if on_score:
            on_score(scored.result)
        work = self._exercise, self._sandbox
        result = tutor.with_feedback(scored, submission, *work, self._practice)
        if not with_lines:
            return result
        from grader.feedback.suspects.finding import Runners, with_suspect
        from grader.feedback.suspects.inquiry import Inquiry, Tests

        inquiry = Inquiry(submission, self._exercise, scored.recipe, result, self._practice)
        tests = Tests(self._exercise.handout.tests)
        means = Runners(
            lambda progress: inquiry.search(progress, self._sandbox, tests),
            lambda edited, _: self._score(edited, Recipe(stuck=Stuck())).result,
            lambda programs: tutor.name_mistakes(programs, *work, self._practice),
        )
        return with_suspect(inquiry, means)

    def _score(self, submission: Submission, recipe: Recipe) -> scoring.Scored:
        work = submission, self._exercise, self._sandbox
        return scoring.score(self.blank, *work, self._run_checks, recipe)

    def _drill(self, function: str) -> Check:
        count = sum(case.call.function == function for case in self._practice.cases)
        name = f"practice: {function} ({counted(count, 'input')})"
        return Check(name, name, False, Fraction(0))

    def _run_checks(self, program: Program) -> tuple[Check, ...]:
        visible = run_checks(program, self._visible, self._exercise.handout.tests)
        drilled = [self._practise(program, name, check) for name, check in self._drills.items()]
        return *visible, *drilled, self._waiting

    def _practise(self, program: Program, function: str, check: Check) -> Check:
        cases, session = self._practice.cases, PublicSession(program)
        if not session.offers(function):
            case = next(case for case in cases if case.call.function == function)
            return check.lost(cause_of(program, attempt(session, case)))
        for number, answer in wrong_answers(program, cases, function):
            assert isinstance(answer, PublicAnswer)  # A handout has no other cases.
            return check.lost(explain(program, cases[number].call, cases[number], answer)[0])
        return check.passed()
