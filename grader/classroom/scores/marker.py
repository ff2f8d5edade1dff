"""Gives each piece of work for one exercise its result, from the store or else from the judge."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from grader.classroom import digests
from grader.classroom.intake.model import ExerciseWork
from grader.classroom.marks import Mark
from grader.classroom.record.results import ResultCodec, was_searched
from grader.classroom.record.store import Store
from grader.classroom.scores.reading import StudentWork, failure_result, read_work, with_result
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.errors import GraderError
from grader.feedback.grading import Grade, split_clues
from grader.judge.entry import Judge
from grader.results import Result


class Marker:
    """Marks one list of work for an exercise. Work that is the same is graded only once."""

    def __init__(
        self, course: Course, store: Store, blank: Result, suite: str, on_mark: Callable[[], None]
    ) -> None:
        """`blank` lists the exercise's checks, and `suite` is the digest that results are under."""
        self._course, self._store, self._blank, self._suite = course, store, blank, suite
        self._on_mark = on_mark
        self._codec = ResultCodec(blank)
        self._marks: list[Mark] = []
        self._waiting: dict[str, list[int]] = {}
        """For each submission that the judge has now, by its digest: the indexes of its marks."""
        self._graded_now: set[str] = set()
        self._searchable: dict[str, ExerciseWork] = {}
        """The programs that will need a search for their suspect line if they lose points."""
        self.unsearched: dict[str, ExerciseWork] = {}
        """The wrong programs that need that search, by digest."""
        self.graded = 0
        self.reused = 0

    def mark(self, works: Sequence[StudentWork], judge: Judge, with_lines: bool) -> list[Mark]:
        """Return a mark for each of `works`, in order, and store the new results."""
        for key, result in judge.run_all(self._jobs(works, judge.exercise, with_lines)):
            self._take_result(key, result)
        self._store.commit()
        return self._marks

    def _jobs(
        self, works: Sequence[StudentWork], exercise: Exercise, with_lines: bool
    ) -> Iterator[tuple[str, Grade]]:
        """Yield a digest and a grading job for each distinct submission with no stored result.

        Each student's files are read only when the judge is ready for a further job.
        """
        allows_lines = exercise.spec.suspect_lines
        with_lines = with_lines and allows_lines
        for index, work in enumerate(works):
            mark, found = read_work(work, self._blank, self._suite, self._course, self._store)
            self._marks.append(mark)
            if isinstance(found, Result):
                self._finish(index, found)
                continue
            if self._blank.status == "grader_error":
                self._finish(index, self._blank)
                continue
            key = digests.of_submission(found)
            record = self._store.result(self._suite, key) or ""
            stored = _stored_result(record, self._codec, allows_lines)
            is_searched = stored and was_searched(record)
            if with_lines and not is_searched and language_of(found.main).has_top_level:
                self._searchable[key] = work.work
            if stored:
                self._take_stored(index, key, stored)
            elif key in self._waiting:
                self._waiting[key].append(index)
            else:
                self._waiting[key] = [index]
                self._graded_now.add(key)
                yield key, Grade(found, with_lines=with_lines, searches_later=True)

    def _take_stored(self, index: int, key: str, result: Result) -> None:
        if key in self._graded_now:
            self.graded += 1
        else:
            self.reused += 1
        self._finish(index, result, stored_under=key)

    def _take_result(self, key: str, result: Result | GraderError) -> None:
        """Store the judge's result if it has a score, and finish the marks that wait for it."""
        stored_under = ""
        if isinstance(result, GraderError):
            result = failure_result(self._blank, result)
        elif result.differences:
            result, _ = split_clues(result)
        else:
            record = self._codec.write(result)
            result = self._codec.read(record)
            if result.score is not None:  # A later run may get a score, as with a newer JDK.
                self._store.save_results(self._suite, {key: record})
                stored_under = key
        for index in self._waiting.pop(key):
            self.graded += 1
            self._finish(index, result, stored_under)

    def _finish(self, index: int, result: Result, stored_under: str = "") -> None:
        mark = replace(self._marks[index], submission=stored_under)
        self._marks[index] = with_result(mark, result)
        work = self._searchable.pop(stored_under, None)
        if work and result.status == "graded" and not result.full_marks:
            self.unsearched[stored_under] = work
        self._on_mark()


def _stored_result(record: str, codec: ResultCodec, allows_lines: bool) -> Result | None:
    """Return the result in a stored record, or None if the work must be graded again.

    That is so if the record is empty or damaged, or has a line that the exercise no longer allows.
    """
    try:
        result = codec.read(record)
    except ValueError:
        return None
    return None if result.suspect and not allows_lines else result
