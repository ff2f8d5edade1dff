"""Keeps the private `files` of an exercise out of a student's report.

A host that marks can read them, so whatever it says could repeat them. The public inputs are
tried again in hosts that lack them, and only what comes out the same both times is shown.
"""

from dataclasses import replace

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.exercise import Exercise
from grader.course.practice import Practice
from grader.course.submissions.model import Submission
from grader.feedback.tutor import advise
from grader.judge.checks.explaining import load_warnings
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.running import run_checks
from grader.judge.checks.suite import Suite
from grader.results import Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program


def has_host_text(result: Result, submission: Submission) -> bool:
    return result != withheld(result, submission)


def withheld(result: Result, submission: Submission) -> Result:
    """The result without any text from a host."""
    return replace(
        result,
        checks=tuple(map(_withheld, result.checks)),
        warnings=tuple(each for each in result.warnings if each in submission.warnings),
        counterexample=None,
    )


def screened(
    result: Result, submission: Submission, public: Exercise, sandbox: Sandbox, practice: Practice
) -> Result:
    """`public` is the exercise without its private files."""
    try:
        program = Program(submission, public, sandbox)
        warnings = (*submission.warnings, *load_warnings(program))
        again = run_checks(
            program, Suite(public, seed=0, checks=visible_checks(public), visible=())
        )
        found = advise(program, practice).counterexample if result.counterexample else None
    except (Stopped, Uncrossable):
        return withheld(result, submission)
    said = [(check.cause, check.attempt) for check in again]
    return replace(
        result,
        checks=tuple(c if (c.cause, c.attempt) in said else _withheld(c) for c in result.checks),
        warnings=tuple(each for each in result.warnings if each in warnings),
        counterexample=found if found == result.counterexample else None,
    )


def _withheld(check: Check) -> Check:
    if check.hidden or not check.attempt:
        return check
    return replace(check, cause=Cause("withheld"), attempt=None)
