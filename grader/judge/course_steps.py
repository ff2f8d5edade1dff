"""The steps of a grading in a course. They run in a worker, which starts a judge for each."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from grader.cache import warm_caches
from grader.course.languages.base import Language
from grader.course.model import Limits
from grader.course.submissions.model import Submission
from grader.errors import GraderError, NoScore, UsageError
from grader.feedback import adviser
from grader.judge import pipeline
from grader.judge.cross_check import CrossCheck
from grader.judge.reference_runs import Reference
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.visible_tests import VisibleTests
from grader.judge.workers.jobs import Grade
from grader.judge.workers.launcher import Launcher
from grader.results import Result, TimeOut
from grader.sandbox.program.allowances import Allowances

if TYPE_CHECKING:
    from grader.feedback.practice import Practice
    from grader.feedback.suspects.inquiry import Tests
    from grader.judge.workers.launcher import Suite

T = TypeVar("T")

_SEARCHING = Limits(cpu_seconds=1, wait_seconds=1, total_seconds=2)
"""For a judge that tries edits, between one try and the next."""


class CourseSteps:
    def __init__(self, launcher: Launcher, visible: VisibleTests | None) -> None:
        self.exercise, self.sandbox = launcher.exercise, launcher.sandbox
        self._launcher, self._visible = launcher, visible
        self._for_author = launcher.setup.for_author
        self.reference = Reference(launcher, self)
        self._cross_check = CrossCheck(launcher, self.reference)

    def close(self) -> None:
        self._cross_check.close()

    # These are `pipeline.Steps`.

    def run_checks(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None]
    ) -> Scored | Interrupted:
        practice = vars(self).get("practice")  # It is worked out only once feedback needs it.
        scored = self._launcher.score(attempt, on_time_out, [practice] if practice else [])
        if self._visible and isinstance(scored, Scored):
            return self._visible.judged(attempt.submission, scored)
        return scored

    def allowances(self, must_be_known: bool) -> Allowances:
        if must_be_known or self.reference.is_observed:
            return self.reference.allowances
        return Allowances("unknown")

    def cross_check(self, submission: Submission, scored: Scored) -> Result:
        return scored.result if self._for_author else self._cross_check.run(submission, scored)

    def check_reference(self, language: Language) -> None:
        if not self._for_author and (fault := self.reference.fault(language)):
            raise NoScore(fault)

    def explain(self, job: Grade, scored: Scored) -> Result:
        """What an edit is allowed must not depend on which submissions came before."""
        result, submission = scored.result, job.submission
        if job.with_feedback and scored.has_lost_points:
            needs_them = job.with_lines and self.exercise.terms.has_classes
            allowances = self.reference.allowances if needs_them else Allowances()
            scored = replace(scored, settings=replace(scored.settings, allowances=allowances))
            result = adviser.explain(scored, submission, self, job.with_lines)
        return result if self._for_author else adviser.screened(result, submission, self)

    # These are `adviser.Judges`.

    @cached_property
    def practice(self) -> "Practice | None":
        from grader.feedback import store

        try:
            found = self._launcher.setup.practice or store.stored(self.exercise) or self._practice()
        except (UsageError, NoScore):
            return None
        warm_caches(*(case.call for case in found.cases))
        return found

    def _practice(self) -> "Practice":
        from grader.feedback import building

        calls = self._launcher.suite_calls() if building.needs_suite_calls(self.exercise) else []
        return self._launcher.in_judge(partial(building.build, self.exercise, self.sandbox, calls))

    def run(self, task: Callable[[], T]) -> T:
        return self._recovering(partial(self._launcher.in_last_judge, task))

    def run_with_tests(self, task: Callable[["Tests"], T]) -> T:
        work = partial(_with_tests, task, self._launcher.pulse.begin)
        return self._recovering(partial(self._launcher.in_judge_with_suite, work, _SEARCHING))

    def grade_edited(self, edited: Submission, stop_at_failure: bool) -> Result:
        job = Grade(edited, False, stop_at_failure=stop_at_failure, with_patience=False)
        return self._recovering(partial(pipeline.grade, job, self, lambda progress: None))

    def _recovering(self, work: Callable[[], T]) -> T:
        """For work that no score depends on. Whatever becomes of its judge, this worker goes on."""
        try:
            return work()
        except NoScore:
            raise
        except GraderError:
            self.sandbox.recover()
            raise


def _with_tests(task: Callable[["Tests"], T], on_work: Callable[[], None], suite: "Suite") -> T:
    return task(replace(suite.tests_to_try(), on_work=on_work))
