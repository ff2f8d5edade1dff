"""Adds feedback to a result whose score is final. Whatever goes wrong here, that score stands."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from grader.course.exercise import Exercise
from grader.course.privacy import as_handed_out
from grader.course.submissions.model import Submission
from grader.errors import NoScore
from grader.judge.scoring import Scored
from grader.results import Diagnosis, Result
from grader.sandbox.base import Sandbox

if TYPE_CHECKING:
    from grader.feedback.practice import Practice
    from grader.feedback.suspects.inquiry import Tests
    from grader.feedback.suspects.repairs import SearchState

T = TypeVar("T")


class Judges(Protocol):
    """What runs code for the feedback. Each method raises NoScore if a limit is passed."""

    exercise: Exercise
    sandbox: Sandbox

    @property
    def practice(self) -> "Practice | None":
        """None if it cannot be worked out."""

    def run(self, task: Callable[[], T]) -> T: ...

    def run_with_tests(self, task: Callable[["Tests"], T]) -> T: ...

    def grade_edited(self, edited: Submission, stop_at_failure: bool) -> Result: ...


def explain(scored: Scored, submission: Submission, judges: Judges, with_lines: bool) -> Result:
    """For a submission that has lost points: a counterexample, its mistakes, and a suspect line."""
    if scored.load_failure:
        return scored.result
    scored = replace(scored, result=_with_counterexample(scored, submission, judges))
    can_be_searched = judges.exercise.spec.suspect_lines and submission.main.language.has_top_level
    if with_lines and can_be_searched:
        return _with_suspect(scored, submission, judges)
    return scored.result


def _with_counterexample(scored: Scored, submission: Submission, judges: Judges) -> Result:
    from grader.feedback.tutor import advice_for

    result, practice = scored.result, judges.practice
    if practice is None:
        warning = f"No counterexample: `grade verify {judges.exercise.id}` finds a fault."
        return replace(result, warnings=(*result.warnings, warning))
    if not practice.cases:
        return result
    work = submission, judges.exercise, judges.sandbox, scored.settings, practice
    try:
        return replace(result, **judges.run(partial(advice_for, *work))._asdict())
    except NoScore:
        return result


def _with_suspect(scored: Scored, submission: Submission, judges: Judges) -> Result:
    from grader.feedback.practice import Practice
    from grader.feedback.suspects.finding import Runners, with_suspect
    from grader.feedback.suspects.inquiry import Inquiry
    from grader.feedback.tutor import name_mistakes

    exercise, sandbox, practice = judges.exercise, judges.sandbox, judges.practice or Practice()
    inquiry = Inquiry(submission, exercise, scored.settings, scored.result, practice)

    def search(progress: "SearchState") -> "SearchState":
        return judges.run_with_tests(partial(inquiry.search, progress, sandbox))

    def name(programs: Sequence[Submission]) -> tuple[Diagnosis, ...]:
        return judges.run(partial(name_mistakes, programs, exercise, sandbox, practice))

    return with_suspect(inquiry, Runners(search, judges.grade_edited, name))


def screened(result: Result, submission: Submission, judges: Judges) -> Result:
    """The result without any text that could repeat one of the exercise's private files."""
    public = as_handed_out(judges.exercise)
    if public is judges.exercise:
        return result
    from grader.feedback import screening
    from grader.feedback.practice import Practice

    if not screening.has_host_text(result, submission):
        return result
    practice = (result.counterexample and judges.practice) or Practice()
    try:
        work = result, submission, public, judges.sandbox, practice
        return judges.run(partial(screening.screened, *work))
    except NoScore:
        return screening.withheld(result, submission)
