"""The interface through which a grading runs code. A course and a handout each implement it."""

from collections.abc import Callable, Hashable
from typing import Protocol, TypeVar

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.practice import Practice
from grader.course.submissions.model import Submission
from grader.judge.checks.suite import Suite
from grader.judge.retries import CheckRunner
from grader.judge.scoring import Scored
from grader.results import Result
from grader.sandbox.base import Sandbox

T = TypeVar("T")

SuiteTask = Callable[[Suite, Callable[[], None]], T]
"""A function that runs in a judge. Its arguments are the suite and a heartbeat function.

The task must call the heartbeat function often, to show that it has not hung.
"""


class Steps(CheckRunner, Hashable, Protocol):
    """The operations that grading and feedback need. See `CourseSteps` and `HandoutJudge`."""

    exercise: Exercise
    sandbox: Sandbox
    has_secrets: bool
    """Whether a report must be kept from showing the contents of the exercise's private files."""
    practice: Practice | None
    """The practice data, if the caller or the handout has provided it."""

    # `pipeline.score` uses these methods, and those of `CheckRunner`.

    def cross_check(self, submission: Submission, scored: Scored) -> Result:
        """Return the same result, or one without a score if a shared host gives other verdicts."""

    def check_reference(self, language: Language) -> None:
        """Raise NoScore if the reference does not get full marks on this machine."""

    # The rest are for code that examines a submission after it has been scored.

    def run_in_judge(self, task: Callable[[], T], must_be_new: bool = False) -> T:
        """Run a task where it may start hosts. Raise NoScore if it exceeds the judge's limits.

        Unless `must_be_new` is true, the judge that has just scored a submission may be reused.
        """

    def run_with_suite(self, task: SuiteTask[T]) -> T:
        """Run a task in a new judge that has the suite. Raise NoScore if it exceeds its limits."""

    def share_with_judges(self, data: object) -> None:
        """Say that later tasks will refer to this object, so that it need not be copied to each."""

    def suite_calls(self) -> list[Call]:
        """Return the calls with plain arguments that the hidden tests make of the reference."""

    def recover(self) -> None:
        """Make the sandbox usable again after a judge has died."""
