"""Adds feedback to a result whose score is final. Whatever goes wrong here, that score stands."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from grader.course.model import Limits
from grader.course.privacy import as_handed_out
from grader.errors import GraderError, NoScore, UsageError
from grader.judge.launcher import Launcher, no_score_for, work_out
from grader.judge.supervision import Overrun
from grader.results import Diagnosis, Result
from grader.submissions.model import Submission

if TYPE_CHECKING:
    from grader.feedback.practice import Practice
    from grader.feedback.suspects.inquiry import Inquiry
    from grader.feedback.suspects.repairs import SearchState
    from grader.judge.launcher import Suite
    from grader.program.loading import Recipe
    from grader.program.scoring import Scored

_SEARCHING = Limits(cpu_seconds=1, wait_seconds=1, total_seconds=2)
"""For a judge that tries edits, between one try and the next."""


class Adviser:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher, self._exercise, self._sandbox = (
            launcher,
            launcher.exercise,
            launcher.sandbox,
        )
        self._public = as_handed_out(self._exercise)
        self.practice = launcher.setup.practice
        """None until a submission has needed it."""
        self._has_faulty_practice = False

    def with_feedback(self, submission: Submission, scored: "Scored") -> Result:
        from grader.feedback.tutor import with_feedback

        result = scored.result
        if (practice := self._practice_data()) is None:
            warning = f"No counterexample: `grade verify {self._exercise.id}` finds a fault."
            return replace(result, warnings=(*result.warnings, warning))
        if not practice.cases:
            return result
        try:
            return self._launcher.in_judge(
                partial(with_feedback, scored, submission, self._exercise, self._sandbox, practice)
            )
        except Overrun:
            return result

    def with_suspect(self, submission: Submission, recipe: "Recipe", result: Result) -> Result:
        """Each search, and each grading of a repair, has a judge of its own."""
        if not (self._exercise.spec.suspect_lines and submission.main.language.has_top_level):
            return result
        from grader.feedback.practice import Practice
        from grader.feedback.suspects.finding import Runners, with_suspect
        from grader.feedback.suspects.inquiry import Inquiry
        from grader.feedback.tutor import name_mistakes
        from grader.program.loading import Recipe
        from grader.program.stuck import Stuck

        exercise, practice = self._exercise, self.practice or Practice()
        inquiry = Inquiry(submission, exercise, recipe, result, practice)

        def search(progress: "SearchState") -> "SearchState":
            task = partial(self._launcher.with_suite, partial(self._search, inquiry, progress))
            return self._launcher.in_judge(task, _SEARCHING)

        def grade(edited: Submission, may_stop: bool) -> Result:
            return self._launcher.score(edited, may_stop, None, Recipe(stuck=Stuck())).result

        def name(programs: Sequence[Submission]) -> tuple[Diagnosis, ...]:
            return self._launcher.in_judge(
                partial(name_mistakes, programs, exercise, self._sandbox, practice)
            )

        return with_suspect(
            inquiry, Runners(self._aside(search), self._aside(grade), self._aside(name))
        )

    def _aside(self, work: Callable[..., Any]) -> Callable[..., Any]:
        """For work that no score depends on. Whatever becomes of its judge, this worker goes on."""

        def attempt(*args: object) -> Any:
            try:
                return work(*args)
            except Overrun as overrun:
                raise no_score_for(overrun) from None
            except GraderError:
                self._sandbox.recover()
                raise

        return attempt

    def _search(self, inquiry: "Inquiry", progress: "SearchState", suite: "Suite") -> "SearchState":
        tests = replace(suite.tests_to_try(), on_work=self._launcher.pulse.begin)
        return inquiry.search(progress, self._sandbox, tests)

    def screened(self, result: Result, submission: Submission) -> Result:
        """The result without any text that could repeat one of the exercise's private files."""
        if self._public is self._exercise or self._launcher.setup.for_author:
            return result
        from grader.feedback import screening
        from grader.feedback.practice import Practice

        if not screening.has_host_text(result, submission):
            return result
        work = result, submission, self._public, self._sandbox, self.practice or Practice()
        try:
            return self._launcher.in_judge(partial(screening.screened, *work))
        except Overrun:
            return screening.withheld(result, submission)

    def _practice_data(self) -> "Practice | None":
        """None if it cannot be worked out."""
        from grader.feedback import store

        if self.practice is None and not self._has_faulty_practice:
            try:
                self.practice = store.stored(self._exercise) or self._build_practice()
                work_out(*(case.call for case in self.practice.cases))
            except (UsageError, NoScore, Overrun):
                self._has_faulty_practice = True
        return self.practice

    def _build_practice(self) -> "Practice":
        from grader.feedback import building

        calls = self._launcher.suite_calls() if building.needs_suite_calls(self._exercise) else []
        return self._launcher.in_judge(
            partial(building.build, self._exercise, self._sandbox, calls)
        )
