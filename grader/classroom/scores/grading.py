"""Grades a class's work, one exercise at a time, reusing each stored result that is still valid."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from grader.classroom import digests
from grader.classroom.intake.model import ExerciseWork
from grader.classroom.marks import Mark
from grader.classroom.record.store import Store
from grader.classroom.scores.marker import Marker
from grader.classroom.scores.reading import StudentWork, read_work, with_result
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.questions import with_replies
from grader.errors import NoScore
from grader.judge.entry import MAX_SUBMISSIONS_TO_FORK, Judge, spawn_workers
from grader.lms.downloads import Delivery
from grader.results import Result


class GradedWork(NamedTuple):
    """One student's work for one exercise, with the marks of its latest and earlier attempts."""

    delivery: Delivery | None
    """The delivery that has the latest attempt, or None if nothing was handed in."""
    latest: Mark
    earlier: Sequence[Mark] = ()
    ungraded: Sequence[Mark] = ()
    """The earlier attempts that were read but not graded. Their results have no verdicts."""


class ExerciseResults(NamedTuple):
    """The graded work of the whole class for one exercise."""

    blank: Result
    """The exercise's title, points, checks and questions, without verdicts."""
    suite: str
    """The digest under which the store has the results."""
    works: list[GradedWork]


@dataclass
class Grader:
    """Grades a class's work in one run, and counts the new results and the reused ones."""

    course: Course
    store: Store
    seed: int
    jobs: int
    regrade: bool
    with_lines: bool
    """Whether missing suspect lines are wanted. The search is left to `lines.py`."""
    on_progress: Callable[[], None]
    """The function to call each time that one student's latest work has a result."""
    leave_out: Sequence[Path]
    """The paths of the batch's own files, which may be inside the course but are not part of it."""
    graded: int = 0
    reused: int = 0
    unsearched: dict[str, dict[str, ExerciseWork]] = field(default_factory=dict)
    """The wrong programs that need a search, by the exercise's id and the submission's digest."""

    def grade(
        self, works: Mapping[str, Sequence[StudentWork]], may_do_better: Callable[[Mark], bool]
    ) -> dict[str, ExerciseResults]:
        """Grade `works`, and return the results by the exercise's id.

        A student's earlier attempts are graded only if `may_do_better` returns true for the mark
        of their latest attempt.
        """
        exercises = [own[0].work.exercise for own in works.values()]
        for exercise in exercises[1:]:  # An invalid suite is found before anything is graded.
            with self._judge_for(exercise) as judge:
                _blank_result(exercise, judge)
        is_large = is_too_large_to_fork(works)
        results = {}
        for exercise in exercises:
            if is_large:
                spawn_workers(self.jobs)
            with self._judge_for(exercise) as judge:
                own = works[exercise.id]
                results[exercise.id] = self._grade_exercise(own, judge, may_do_better)
        return results

    def _grade_exercise(
        self, works: Sequence[StudentWork], judge: Judge, may_do_better: Callable[[Mark], bool]
    ) -> ExerciseResults:
        """Grade everyone's latest attempt at one exercise, and then some earlier attempts.

        Those are graded if `may_do_better` returns true for the mark of the student's latest
        attempt.
        """
        blank = _blank_result(judge.exercise, judge)
        suite = digests.of_suite(judge.exercise, blank, self.seed, self.leave_out)
        if self.regrade:
            self.store.forget_results(suite)
        latest_marks = self._marks(works, judge, blank, suite, is_counted=True)
        earlier_works = [
            each.earlier() if each.work.earlier and may_do_better(mark) else []
            for each, mark in zip(works, latest_marks, strict=True)
        ]
        # All earlier attempts are graded in one call, so that the workers can share them.
        all_earlier = list(chain.from_iterable(earlier_works))
        earlier_marks = iter(self._marks(all_earlier, judge, blank, suite, is_counted=False))
        graded = []
        for each, mark, earlier in zip(works, latest_marks, earlier_works, strict=True):
            skipped = [] if earlier else each.earlier()
            ungraded = [self._ungraded_mark(work, blank, suite) for work in skipped]
            marks = list(islice(earlier_marks, len(earlier)))
            graded.append(GradedWork(each.work.delivery, mark, marks, ungraded))
        return ExerciseResults(with_replies(blank, judge.exercise, {}), suite, graded)

    def _ungraded_mark(self, work: StudentWork, blank: Result, suite: str) -> Mark:
        """Read an attempt and store its code, but run nothing."""
        mark, found = read_work(work, blank, suite, self.course, self.store)
        if isinstance(found, Result):
            return with_result(mark, found)
        return replace(mark, submission=digests.of_submission(found))

    def _judge_for(self, exercise: Exercise) -> Judge:
        return Judge(exercise, self.seed, self.jobs, leave_out=self.leave_out)

    def _marks(
        self,
        works: Sequence[StudentWork],
        judge: Judge,
        blank: Result,
        suite: str,
        is_counted: bool,
    ) -> list[Mark]:
        """Return a mark for each of `works`, in order. Only work without a stored result is run.

        `is_counted` says whether this work counts for the progress bar and the summary's numbers.
        """
        on_progress = self.on_progress if is_counted else lambda: None
        marker = Marker(self.course, self.store, blank, suite, on_progress)
        marks = marker.mark(works, judge, self.with_lines)
        if is_counted:
            self.graded += marker.graded
            self.reused += marker.reused
        if marker.unsearched:
            self.unsearched.setdefault(judge.exercise.id, {}).update(marker.unsearched)
        return marks


def is_too_large_to_fork(works: Mapping[str, Sequence[StudentWork]]) -> bool:
    """Return whether the workers for a class with this work should be new interpreters."""
    return sum(map(len, works.values())) > MAX_SUBMISSIONS_TO_FORK


def _blank_result(exercise: Exercise, judge: Judge) -> Result:
    """Return a result with the exercise's title, points and checks, but no verdicts.

    Return an error result instead if the suite cannot give anyone a score.
    """
    try:
        return judge.blank
    except NoScore as refusal:
        failure = Result.of_failure(
            exercise.id, exercise.spec.title, exercise.spec.points, str(refusal)
        )
        return replace(failure, gaps=())
