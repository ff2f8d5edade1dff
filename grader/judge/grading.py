"""One submission to its result."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from grader.course.exercise import Exercise
from grader.judge.failures import FAULTY_CHECK
from grader.judge.suite import Suite
from grader.languages.source import Rejected, Submission
from grader.program import explaining as verdicts
from grader.program.checks import mark
from grader.program.program import Program
from grader.results import Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.host import Stopped
from grader.submissions.intake import not_started

Marking = Callable[[Program], tuple[Check, ...]]


def grade(
    suite: Suite, sandbox: Sandbox, fetch: Callable[[], Submission], stop_at_failure: bool = False
) -> tuple[Result, Program | None]:
    """The result, and the program if it ran. Raises GraderError for our own faults.

    `fetch` gives the submission, or raises Rejected. A host may be left running, for feedback.
    """
    marking = partial(mark, suite, stop_at_failure=stop_at_failure)
    return fill_in(blank_result(suite, sandbox), suite.exercise, sandbox, fetch, marking)


def blank_result(suite: Suite, sandbox: Sandbox) -> Result:
    """Every check with its name, weight and hint, and none of them run."""
    return blank_of(suite.exercise, (step.check for step in suite.steps), sandbox)


def blank_of(exercise: Exercise, checks: Iterable[Check], sandbox: Sandbox) -> Result:
    spec = exercise.spec
    sandbox.provide(spec.packages)
    gaps = tuple(sandbox.gaps)
    return Result(exercise.id, spec.title, "graded", spec.points, gaps, checks=tuple(checks))


def fill_in(
    blank: Result,
    exercise: Exercise,
    sandbox: Sandbox,
    fetch: Callable[[], Submission],
    marking: Marking,
) -> tuple[Result, Program | None]:
    try:
        result, program = _grade(blank, exercise, sandbox, fetch(), marking)
    except Rejected as rejected:
        return refused(blank, rejected), None
    if not result.all_passed:
        sandbox.check_room()
    return result, program


def refused(blank: Result, rejected: Rejected) -> Result:
    return replace(
        blank,
        status=rejected.status,
        message=str(rejected),
        file=rejected.file,
        location=rejected.location,
        checks=tuple(replace(check, cause="Not run.", hint="") for check in blank.checks),
    )


def _grade(
    blank: Result, exercise: Exercise, sandbox: Sandbox, submission: Submission, marking: Marking
) -> tuple[Result, Program]:
    name = submission.main.name
    try:
        program = Program(submission, exercise, sandbox)
    except Stopped as stopped:
        fix = 'Move whatever is outside your functions under `if __name__ == "__main__":`.'
        raise Rejected(
            "load_error", f"While loading, {name} {stopped.cause}. {fix}", name
        ) from None
    checks = marking(program)
    warnings = [*submission.warnings, *verdicts.load_warnings(program.problems, program.sources)]
    if any(check.cause.startswith(FAULTY_CHECK) for check in checks):
        warnings.append("A check of this exercise is faulty, so the score may be too low.")
    result = replace(
        blank, file=name, checks=checks, warnings=tuple(warnings), strain=program.strain
    )
    # Full marks mean that the course's own starter was filled in, and this is a copy of that.
    if submission.copy_of_starter and not result.is_done:
        raise not_started(submission, exercise)
    return result, program
