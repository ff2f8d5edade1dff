"""Runs the code for a grading in a full course, as opposed to a handout.

This happens in a worker, which starts judges to do the work.
"""

from collections.abc import Callable
from typing import TypeVar

from grader.course.calls import Call
from grader.course.languages.base import Language
from grader.course.model import Limits
from grader.course.submissions.model import Submission
from grader.judge.cross_check import CrossCheck
from grader.judge.reference_runs import Reference
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.steps import SuiteTask
from grader.judge.visible_tests import VisibleTests
from grader.judge.workers.launcher import Launcher
from grader.results import Result, TimeOut
from grader.sandbox.program.allowances import Allowances

T = TypeVar("T")

_SUITE_TASK_LIMITS = Limits(cpu_seconds=1, wait_seconds=1, total_seconds=2)
"""The time limits for a task that uses the suite. They restart whenever it reports progress."""


class CourseSteps:
    """Runs a submission's checks, and other tasks of a grading, in judges that a worker starts.

    It is used in a full course, as opposed to a handout. The protocol `steps.Steps` documents the
    methods.
    """

    def __init__(self, launcher: Launcher, visible: VisibleTests | None) -> None:
        self.exercise = launcher.exercise
        self.sandbox = launcher.sandbox
        self._launcher = launcher
        self._visible = visible
        self._for_author = launcher.setup.for_author
        self.has_secrets = not self._for_author
        self.practice = launcher.setup.practice
        self._shared_with_judges: list[object] = []
        self.reference = Reference(launcher, self)
        self._cross_check = CrossCheck(launcher, self.reference)

    def close(self) -> None:
        self._cross_check.close()

    def run_checks(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None]
    ) -> Scored | Interrupted:
        scored = self._launcher.score(attempt, on_time_out, self._shared_with_judges)
        if self._visible and isinstance(scored, Scored):
            return self._visible.rejudge(attempt.submission, scored)
        return scored

    def cached_allowances(self) -> Allowances:
        return self.reference.allowances if self.reference.is_observed else Allowances("unknown")

    def reference_allowances(self) -> Allowances:
        return self.reference.allowances

    def cross_check(self, submission: Submission, scored: Scored) -> Result:
        return scored.result if self._for_author else self._cross_check.run(submission, scored)

    def check_reference(self, language: Language) -> None:
        if not self._for_author:
            self.reference.require_full_marks(language)

    def run_in_judge(self, task: Callable[[], T], must_be_new: bool = False) -> T:
        if must_be_new:
            return self._launcher.run_in_new_judge(task)
        return self._launcher.run_in_last_judge(task)

    def run_with_suite(self, task: SuiteTask[T]) -> T:
        launcher = self._launcher
        return launcher.run_with_suite(task, launcher.heartbeat.beat, limits=_SUITE_TASK_LIMITS)

    def share_with_judges(self, data: object) -> None:
        self._shared_with_judges.append(data)

    def suite_calls(self) -> list[Call]:
        return self._launcher.suite_calls()

    def recover(self) -> None:
        self.sandbox.recover()
