"""One submission to its result."""

from collections.abc import Callable
from dataclasses import replace

from grader.judge import verdicts
from grader.judge.marking import mark
from grader.judge.program import Program
from grader.judge.runner import FAULTY_CHECK
from grader.judge.suite import Suite
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.sandbox.host import Stopped
from grader.submissions.intake import not_started
from grader.submissions.model import Rejected, Submission


def grade(
    suite: Suite, sandbox: Sandbox, fetch: Callable[[], Submission], stop_at_failure: bool = False
) -> tuple[Result, Program | None]:
    """The result, and the program if it ran. Raises GraderError for our own faults.

    `fetch` gives the submission, or raises Rejected. A host may be left running, for feedback.
    """
    form = blank_result(suite, sandbox)
    try:
        result, program = _grade(form, suite, sandbox, fetch(), stop_at_failure)
    except Rejected as rejected:
        return refused(form, rejected), None
    if not result.all_passed:
        sandbox.check_room()
    return result, program


def blank_result(suite: Suite, sandbox: Sandbox) -> Result:
    """Every check with its name, weight and hint, and none of them run."""
    id, spec = suite.exercise.id, suite.exercise.spec
    checks = tuple(step.check for step in suite.steps)
    return Result(id, spec.title, "graded", spec.points, tuple(sandbox.gaps), checks=checks)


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
    blank: Result, suite: Suite, sandbox: Sandbox, submission: Submission, stop_at_failure: bool
) -> tuple[Result, Program]:
    name = submission.main.name
    try:
        program = Program(submission, suite.exercise, sandbox)
    except Stopped as stopped:
        fix = 'Move whatever is outside your functions under `if __name__ == "__main__":`.'
        raise Rejected(
            "load_error", f"While loading, {name} {stopped.cause}. {fix}", name
        ) from None
    checks = mark(suite, program, stop_at_failure)
    warnings = [*submission.warnings, *verdicts.load_warnings(program.problems, program.sources)]
    if any(check.cause.startswith(FAULTY_CHECK) for check in checks):
        warnings.append("A check of this exercise is faulty, so the score may be too low.")
    result = replace(
        blank, file=name, checks=checks, warnings=tuple(warnings), strain=program.strain
    )
    # Full marks mean that the course's own starter was filled in, and this is a copy of that.
    if submission.copy_of_starter and not result.full_marks:
        raise not_started(submission, suite.exercise)
    return result, program
