"""Keeps the contents of an exercise's private data files out of a student's report.

These are the files under the key `files` of `exercise.yaml` that students are not given. A host
that is used for grading can read them, so any text that it returns or prints could repeat them. The
visible checks and practice inputs are therefore run again in hosts that lack the files. A report
shows only the text that is the same both times.
"""

from dataclasses import replace

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.exercise import Exercise
from grader.course.practice import Practice
from grader.course.submissions.model import Submission
from grader.feedback.practice_runs import run_practice_cases
from grader.judge.checks.explaining import load_warnings
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.running import run_checks
from grader.judge.checks.suite import Suite
from grader.results import Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program


def without_host_text(result: Result, submission: Submission) -> Result:
    """Return the result without the answers, output and warnings that came from a host."""
    return replace(
        result,
        checks=tuple(map(_without_attempt, result.checks)),
        warnings=tuple(each for each in result.warnings if each in submission.warnings),
        counterexample=None,
    )


def with_public_text_only(
    result: Result, submission: Submission, public: Exercise, sandbox: Sandbox, practice: Practice
) -> Result:
    """Return the result without any text that may have come from the exercise's private data files.

    The submission is run again with `public`, which is the exercise without those files. Only the
    answers, output and warnings that are the same in both runs are kept.
    """
    try:
        program = Program(submission, public, sandbox)
        warnings = (*submission.warnings, *load_warnings(program))
        suite = Suite(public, seed=0, checks=visible_checks(public), visible=())
        public_checks = run_checks(program, suite)
        found = (
            run_practice_cases(program, practice).counterexample if result.counterexample else None
        )
    except (Stopped, Uncrossable):
        return without_host_text(result, submission)
    repeated = [(check.cause, check.attempt) for check in public_checks]
    checks = tuple(
        check if (check.cause, check.attempt) in repeated else _without_attempt(check)
        for check in result.checks
    )
    return replace(
        result,
        checks=checks,
        warnings=tuple(each for each in result.warnings if each in warnings),
        counterexample=found if found == result.counterexample else None,
    )


def _without_attempt(check: Check) -> Check:
    """Return a visible check without the call that it made, or what that returned and printed.

    The reason for its failure is withheld too. A hidden check is returned unchanged.
    """
    if check.hidden or not check.attempt:
        return check
    return replace(check, cause=Cause("withheld"), attempt=None)
