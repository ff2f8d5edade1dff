"""Grades submissions in a handout, without starting a worker or a judge.

A handout has no secrets, so this process does the judge's work itself.
"""

from collections.abc import Callable
from typing import TypeVar

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.base import Language
from grader.course.practice import Practice
from grader.course.submissions.model import Submission
from grader.judge import scoring
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.steps import SuiteTask
from grader.judge.suites.handout import HandoutSuite
from grader.judge.workers.jobs import SubmissionJob
from grader.results import Progress, Result, TimeOut
from grader.sandbox.base import Sandbox
from grader.sandbox.program.allowances import Allowances

T = TypeVar("T")


class HandoutJudge:
    """Grades submissions in a handout, using this process as the judge.

    As in `entry.Judge`, `run` grades one submission, and `blank` lists the checks without running
    them. The protocol `steps.Steps` documents the other methods.
    """

    has_secrets = False

    def __init__(self, exercise: Exercise, sandbox: Sandbox) -> None:
        self.exercise = exercise
        self.sandbox = sandbox
        self._suite = HandoutSuite(exercise)
        self.practice: Practice | None = self._suite.practice

    @property
    def blank(self) -> Result:
        return self._suite.blank(self.sandbox)

    def run(
        self, job: SubmissionJob, on_progress: Callable[[Progress], None] | None = None
    ) -> Result:
        return job.run(self, on_progress or (lambda progress: None))

    def run_checks(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None]
    ) -> Scored | Interrupted:
        return scoring.score(self._suite, attempt, self.sandbox, on_time_out)

    def run_in_judge(self, task: Callable[[], T], must_be_new: bool = False) -> T:
        return task()

    def run_with_suite(self, task: SuiteTask[T]) -> T:
        return task(self._suite, lambda: None)

    # A handout has no hidden suite, reference or other judge, so these have nothing to do.

    def cached_allowances(self) -> Allowances:
        return Allowances()

    def reference_allowances(self) -> Allowances:
        return Allowances()

    def cross_check(self, submission: Submission, scored: Scored) -> Result:
        return scored.result

    def check_reference(self, language: Language) -> None:
        pass

    def suite_calls(self) -> list[Call]:
        return []

    def share_with_judges(self, data: object) -> None:
        pass

    def recover(self) -> None:
        pass
