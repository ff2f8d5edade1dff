"""Adds feedback to a result whose score is final. Whatever goes wrong here, that score stands."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from grader.cache import warm_caches
from grader.course.practice import Practice
from grader.course.privacy import as_handed_out
from grader.course.submissions.model import Submission
from grader.errors import GraderError, NoScore, UsageError
from grader.judge import pipeline
from grader.judge.scoring import Scored
from grader.judge.steps import Steps
from grader.results import Diagnosis, Result
from grader.sandbox.program.allowances import Allowances

if TYPE_CHECKING:
    from grader.feedback.suspects.patches import SearchState


def explain(scored: Scored, submission: Submission, steps: Steps, with_lines: bool) -> Result:
    """Add a counterexample, the mistakes and a suspect line to a result that has lost points."""
    # What an edited program may do must not depend on which submissions were graded before.
    needs_allowances = with_lines and steps.exercise.terms.has_classes
    allowances = steps.reference_allowances() if needs_allowances else Allowances()
    scored = replace(scored, settings=replace(scored.settings, allowances=allowances))
    if scored.load_failure:
        return scored.result
    scored = replace(scored, result=_with_counterexample(scored, submission, steps))
    can_be_searched = steps.exercise.spec.suspect_lines and submission.main.language.has_top_level
    if with_lines and can_be_searched:
        return _with_suspect(scored, submission, steps)
    return scored.result


@lru_cache(maxsize=1)
def _practice_for(steps: Steps) -> Practice | None:
    """Return the exercise's practice data, or None if it cannot be built."""
    from grader.feedback import store

    try:
        practice = steps.practice or store.stored(steps.exercise) or _build_practice(steps)
    except (UsageError, NoScore):
        return None
    warm_caches(*(case.call for case in practice.cases))
    steps.share_with_judges(practice)
    return practice


def _build_practice(steps: Steps) -> Practice:
    from grader.feedback import building

    calls = steps.suite_calls() if building.needs_suite_calls(steps.exercise) else []
    build = partial(building.build, steps.exercise, steps.sandbox, calls)
    return steps.run_in_judge(build, must_be_new=True)


@contextlib.contextmanager
def _recovering(steps: Steps) -> Iterator[None]:
    """If a judge dies in this block, leave the sandbox ready for the next submission."""
    try:
        yield
    except NoScore:
        raise
    except GraderError:
        steps.recover()
        raise


def _with_counterexample(scored: Scored, submission: Submission, steps: Steps) -> Result:
    from grader.feedback.tutor import advice_for

    result, practice = scored.result, _practice_for(steps)
    if practice is None:
        warning = f"No counterexample: `grade verify {steps.exercise.id}` finds a fault."
        return replace(result, warnings=(*result.warnings, warning))
    if not practice.cases:
        return result
    work = submission, steps.exercise, steps.sandbox, scored.settings, practice
    try:
        with _recovering(steps):
            return replace(result, **steps.run_in_judge(partial(advice_for, *work))._asdict())
    except NoScore:
        return result


def _with_suspect(scored: Scored, submission: Submission, steps: Steps) -> Result:
    from grader.feedback.suspects.finding import Runners, with_suspect
    from grader.feedback.suspects.problem import Inquiry
    from grader.feedback.tutor import name_mistakes

    exercise, sandbox, practice = steps.exercise, steps.sandbox, _practice_for(steps) or Practice()
    inquiry = Inquiry(submission, exercise, scored.settings, scored.result, practice)

    @_recovering(steps)
    def search(progress: "SearchState") -> "SearchState":
        return steps.run_with_suite(partial(inquiry.search, progress, sandbox))

    @_recovering(steps)
    def score(edited: Submission, stop_at_failure: bool) -> Result:
        rescored = pipeline.score(
            edited, steps, stop_at_failure=stop_at_failure, with_patience=False
        )
        return rescored.result

    @_recovering(steps)
    def name(programs: Sequence[Submission]) -> tuple[Diagnosis, ...]:
        return steps.run_in_judge(partial(name_mistakes, programs, exercise, sandbox, practice))

    return with_suspect(inquiry, Runners(search, score, name))


def screened(result: Result, submission: Submission, steps: Steps) -> Result:
    """Return the result without any text that could repeat one of the exercise's private files."""
    if not steps.has_secrets or (public := as_handed_out(steps.exercise)) is steps.exercise:
        return result
    from grader.feedback import redaction

    if not redaction.has_host_text(result, submission):
        return result
    practice = (result.counterexample and _practice_for(steps)) or Practice()
    work = result, submission, public, steps.sandbox, practice
    try:
        with _recovering(steps):
            return steps.run_in_judge(partial(redaction.screened, *work))
    except NoScore:
        return redaction.withheld(result, submission)
