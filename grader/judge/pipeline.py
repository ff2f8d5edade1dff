"""One grading, from a submission to its result. A course and a handout both go through `grade`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from grader.causes import Cause
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.submissions.model import Submission
from grader.course.submissions.readiness import without_a_pass
from grader.judge.retries import Runner, run_with_retries
from grader.judge.scoring import Scored, Try
from grader.judge.workers.jobs import Grade
from grader.results import Progress, Result, TimeOut


class Steps(Runner, Protocol):
    """The steps as a course does them (`course_steps.py`), or as a handout does (`handout.py`)."""

    exercise: Exercise

    def cross_check(self, submission: Submission, scored: Scored) -> Result:
        """The same result, or one without a score if a shared host gives other verdicts."""

    def check_reference(self, language: Language) -> None:
        """Raises NoScore if the reference does not get full marks here."""

    def explain(self, job: Grade, scored: Scored) -> Result:
        """The result with its feedback. This never changes the score."""


def grade(job: Grade, steps: Steps, tell: Callable[[Progress], None]) -> Result:
    """`tell` gets the first time-out, and a score below full marks as soon as it is final."""
    submission = job.submission

    # Load the submission, and run the checks.
    first_try = Try(submission, stop_at_failure=job.stop_at_failure)
    scored = run_with_retries(first_try, steps, _only_first(tell), job.with_patience)

    # Cross-check. A run that stopped at its first failure has too few verdicts to compare.
    if not (job.stop_at_failure and scored.has_lost_points):
        scored = replace(scored, result=steps.cross_check(submission, scored))
    scored = _if_nothing_passes(scored, submission, steps.exercise)

    # Check the reference, since a point that it loses too is not the student's to lose.
    if scored.has_lost_points or scored.result.differences:
        steps.check_reference(submission.main.language)

    # Explain the score, which is final now.
    if scored.has_lost_points:
        tell(scored.result)
    return steps.explain(job, scored)


def _only_first(tell: Callable[[Progress], None]) -> Callable[[TimeOut], None]:
    told: list[TimeOut] = []

    def tell_once(time_out: TimeOut) -> None:
        if not told:
            told.append(time_out)
            tell(time_out)

    return tell_once


def _if_nothing_passes(scored: Scored, submission: Submission, exercise: Exercise) -> Scored:
    """Then keeping a rule earns nothing, and work that looks unstarted is reported as that."""
    result, count = scored.result, len(exercise.spec.rules)
    rules, others = result.checks[:count], result.checks[count:]
    if result.score is None or any(each.outcome == "passed" or each.score for each in others):
        return scored
    if submission.broken or submission.looks_unstarted:
        blank = replace(result, warnings=(), other_files=(), reaches=())
        return Scored(without_a_pass(submission, exercise).result(blank), scored.settings)
    rules = tuple(each.lost(Cause("nothing-passes")) if each.score else each for each in rules)
    return replace(scored, result=replace(result, checks=(*rules, *others)))
