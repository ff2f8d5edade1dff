"""Defines the record of a failed test, and turns it into a failed check with a reason.

`suites/separate_failures.py` builds the record for a test that ran in the judge, and
`shared_failures.py` builds it for a test that ran in a shared host.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from grader.causes import Cause
from grader.judge.checks.explaining import cause_of
from grader.results import Attempt, Check
from grader.sandbox.program.answers import Answer, Trial
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised

if TYPE_CHECKING:  # This module imports pytest, which a handout does not always need.
    from grader.host.pytest_support.outcomes import Ending


@dataclass(frozen=True)
class FailedTest:
    """What is known about a test that did not pass."""

    ending: "Ending"
    error_name: str
    """The name of the exception's class. A student may see it."""
    details: str
    """The lines where the test failed, and its error. For a hidden test, these are secret."""
    raised: Raised | None = None
    """The exception, if it came from the student's code and not from the test."""
    special_cause: Cause | None = None
    """A reason that only one isolation can detect, such as a missing name that a test mocks."""
    trial: Trial = field(default_factory=Trial)
    """The record of the test's calls to the program. A shared host does not provide one."""
    attempt: Attempt | None = None
    """The test's last call to the program, ready to be shown to the teacher."""


def lost_check(check: Check, failure: FailedTest, program: Program) -> Check:
    """Return the check marked as not passed, with the reason and details of its test's failure."""
    return check.lost(_cause(failure, program), failure.attempt, failure.details)


def _cause(failure: FailedTest, program: Program) -> Cause:
    answer = Answer(failure.trial, failure.raised)
    if answer.returned:  # The program neither raised nor was stopped, so the test has the reason.
        last_call = failure.trial.last
        returned_none = last_call is not None and last_call.value is None
        if failure.ending == "skips":
            return Cause("check-skipped")
        if failure.special_cause:
            return failure.special_cause
        if failure.ending == "raises" and not returned_none:
            return Cause("unusable-answer", failure.error_name)
    return cause_of(program, answer)
