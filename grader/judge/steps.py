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
    """The operations through which grading and feedback run code, such as a submission's checks.

    `CourseSteps` implements them for a course, and `HandoutJudge` for a handout.
    """

    exercise: Exercise
    sandbox: Sandbox
    has_secrets: bool
    """Whether a report must be kept from showing the contents of the exercise's private files."""
    practice: Practice | None
    """The practice data, if the caller or the handout has provided it."""

    # `pipeline.score` uses these methods, and those of `CheckRunner`.

    def cross_check(self, submission: Submission, scored: Scored) -> Result:
        """Run the tests again in a shared host if necessary, to confirm the verdicts in `scored`.

        Return the same result, or one without a score if the verdicts differ there.
        """

    def check_reference(self, language: Language) -> None:
        """Raise NoScore if the reference does not get full marks on this machine."""

    # The rest are for code that examines a submission after it has been scored.

    def run_in_judge(self, task: Callable[[], T], must_be_new: bool = False) -> T:
        """Call `task` in a judge, where it may start hosts, and return its value.

        Raise NoScore if it exceeds the judge's limits. Unless `must_be_new` is true, the judge that
        has just scored a submission may be reused.
        """

    def run_with_suite(self, task: SuiteTask[T]) -> T:
        """Call `task` in a new judge, and return its value.

        The task gets the collected suite, and a function that it must call often to show that it
        has not hung. Raise NoScore if it exceeds the judge's limits.
        """

    def share_with_judges(self, data: object) -> None:
        """Let forked judges inherit `data`, so that it need not be pickled with each task."""

    def suite_calls(self) -> list[Call]:
        """Run the hidden tests on the reference, and return the calls that they make to it.

        Only calls whose arguments can be written out as source text are included.
        """

    def recover(self) -> None:
        """Make the sandbox usable again after a judge has died."""
