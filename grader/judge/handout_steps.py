"""Grades in a handout: the visible checks and the practice inputs, with no hidden suite."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from grader.causes import Cause
from grader.course import handout
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.submissions.model import Submission
from grader.errors import counted
from grader.feedback import adviser
from grader.feedback.observing import attempt, wrong_answers
from grader.feedback.store import from_body
from grader.judge import pipeline, scoring
from grader.judge.checks.explaining import cause_of, explain
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.running import run_checks
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.workers.jobs import Grade
from grader.points import total
from grader.results import WAITING, Check, Progress, Result, TimeOut
from grader.sandbox.base import Sandbox
from grader.sandbox.program.allowances import Allowances
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

if TYPE_CHECKING:
    from grader.feedback.suspects.inquiry import Tests

T = TypeVar("T")


class HandoutJudge:
    """It grades as `judge.entry.Judge` does, in this process."""

    def __init__(self, exercise: Exercise, sandbox: Sandbox) -> None:
        self.exercise, self.sandbox = exercise, sandbox
        shares, checks = exercise.handout.shares, visible_checks(exercise, exercise.handout.tests)
        if len(shares) != len(checks) or total(shares) > exercise.spec.points:
            raise handout.damaged(exercise.yaml_file)
        self._visible = [
            replace(c, max_score=share) for c, share in zip(checks, shares, strict=True)
        ]
        self.practice = from_body(exercise.handout.practice)
        self._drills = {name: self._drill(name) for name in self.practice.functions}
        waiting = Check(WAITING, WAITING, True, exercise.spec.points - total(shares))
        self._waiting = waiting.lost(Cause("waits-for-teacher"))

    @cached_property
    def blank(self) -> Result:
        spec, checks = self.exercise.spec, [*self._visible, *self._drills.values(), self._waiting]
        blank = scoring.blank_result(self.exercise, checks, self.sandbox)
        return replace(blank, pending=self._waiting.max_score + spec.max_score - spec.points)

    def grade(
        self,
        submission: Submission,
        with_feedback: bool = True,
        with_lines: bool = False,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> Result:
        job = Grade(submission, with_feedback, with_lines)
        return pipeline.grade(job, self, on_progress or _ignore)

    # These are `pipeline.Steps`. There is no hidden suite to cross-check, and no reference.

    def run_checks(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None]
    ) -> Scored | Interrupted:
        run = partial(self._run_checks, on_time_out)
        return scoring.score(attempt, self.blank, self.exercise, self.sandbox, run, on_time_out)

    def allowances(self, must_be_known: bool) -> Allowances:
        return Allowances()

    def cross_check(self, submission: Submission, scored: Scored) -> Result:
        return scored.result

    def check_reference(self, language: Language) -> None:
        pass

    def explain(self, job: Grade, scored: Scored) -> Result:
        if job.with_feedback and scored.has_lost_points:
            return adviser.explain(scored, job.submission, self, job.with_lines)
        return scored.result

    # These are `adviser.Judges`. Nothing here is secret, so this process is the judge.

    def run(self, task: Callable[[], T]) -> T:
        return task()

    def run_with_tests(self, task: Callable[["Tests"], T]) -> T:
        from grader.feedback.suspects.inquiry import Tests

        return task(Tests(self.exercise.handout.tests))

    def grade_edited(self, edited: Submission, stop_at_failure: bool) -> Result:
        return pipeline.grade(Grade(edited, False, with_patience=False), self, _ignore)

    def _drill(self, function: str) -> Check:
        count = sum(case.call.function == function for case in self.practice.cases)
        name = f"practice: {function} ({counted(count, 'input')})"
        return Check(name, name, False, Fraction(0))

    def _run_checks(
        self, on_time_out: Callable[[TimeOut], None], program: Program
    ) -> tuple[Check, ...]:
        tests = self.exercise.handout.tests
        visible = run_checks(program, self._visible, tests, on_time_out=on_time_out)
        drilled = [self._practise(program, name, check) for name, check in self._drills.items()]
        return *visible, *drilled, self._waiting

    def _practise(self, program: Program, function: str, check: Check) -> Check:
        cases, session = self.practice.cases, PublicSession(program)
        if not session.offers(function):
            case = next(case for case in cases if case.call.function == function)
            return check.lost(cause_of(program, attempt(session, case)))
        for number, answer in wrong_answers(program, cases, function):
            assert isinstance(answer, PublicAnswer)  # A handout has no other cases.
            return check.lost(explain(program, cases[number].call, cases[number], answer)[0])
        return check.passed()


def _ignore(progress: Progress) -> None:
    pass
