"""The steps from a submission to its final score, for a course and for a handout.

`feedback/grading.py` calls `score`, and then explains the score.
"""

from collections.abc import Callable
from dataclasses import replace

from grader.causes import Cause
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.submissions.model import Submission
from grader.course.submissions.readiness import rejection_if_nothing_passes
from grader.judge.retries import run_with_retries
from grader.judge.scoring import Scored, Try
from grader.judge.steps import Steps
from grader.results import TimeOut


def score(
    first_try: Try,
    steps: Steps,
    on_time_out: Callable[[TimeOut], None] = lambda time_out: None,
    retry_slow_load: bool = True,
) -> Scored:
    """Run a submission's checks, and return its final result, without feedback.

    Raise NoScore if any score would be a guess. `steps` runs the code, in the way that suits a
    course or a handout. `on_time_out` is called for the first timeout only. `retry_slow_load` says
    whether to try again with more time if a top-level statement of the submission times out.
    """
    # Load the submission, and run the checks.
    submission = first_try.submission
    scored = run_with_retries(first_try, steps, _first_call_only(on_time_out), retry_slow_load)

    # Cross-check. A run that stopped at its first failure has too few verdicts to compare.
    if not (first_try.stop_at_failure and scored.has_lost_points):
        scored = replace(scored, result=steps.cross_check(submission, scored))
    scored = _adjust_if_nothing_passes(scored, submission, steps.exercise)

    # Check the reference. The student must not lose a point that the reference loses too.
    if scored.has_lost_points or scored.result.differences:
        steps.check_reference(language_of(submission.main))
    return scored


def _first_call_only(on_time_out: Callable[[TimeOut], None]) -> Callable[[TimeOut], None]:
    """Wrap a callback so that only the first timeout is passed on to it."""
    reported: list[TimeOut] = []

    def report_once(time_out: TimeOut) -> None:
        if not reported:
            reported.append(time_out)
            on_time_out(time_out)

    return report_once


def _adjust_if_nothing_passes(scored: Scored, submission: Submission, exercise: Exercise) -> Scored:
    """Adjust the result of a submission that passes no check, apart from the exercise's rules.

    A rule is a check on how the code is written, such as "must use recursion". Keeping one then
    earns no points. If the work has a syntax error or looks unstarted, the result says that instead
    of listing failures.
    """
    result = scored.result
    count = len(exercise.spec.rules)
    rules, others = result.checks[:count], result.checks[count:]
    if result.score is None or any(each.outcome == "passed" or each.score for each in others):
        return scored
    if submission.broken or submission.looks_unstarted:
        blank = replace(result, warnings=(), other_files=(), reaches=())
        return Scored(
            rejection_if_nothing_passes(submission, exercise).result(blank), scored.settings
        )
    rules = tuple(each.lost(Cause("nothing-passes")) if each.score else each for each in rules)
    return replace(scored, result=replace(result, checks=(*rules, *others)))
