"""Grades a class's work on one exercise, reusing every stored result that still holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.batch import digests, records
from grader.batch.model import Mark
from grader.batch.sorting import Work
from grader.batch.store import Store
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError, LastingError, NoScore, describe_failure
from grader.judge.entry import Judge
from grader.languages.source import Rejected, Source
from grader.results import Result
from grader.submissions import answers, companions
from grader.submissions.files import File
from grader.submissions.model import Submission

_MOST_CODE = 50_000
"""How many characters of a student's files are kept for the teacher's page."""


@dataclass
class Grader:
    course: Course
    store: Store
    seed: int
    jobs: int
    regrade: bool
    advance: Callable[[], None]
    """Is called once for each student's work."""
    leave_out: Sequence[Path]
    """The batch's own files, which may lie inside the course's folder."""
    graded: int = 0
    reused: int = 0

    def grade(self, works: Mapping[str, Sequence[Work]]) -> tuple[dict[str, Result], list[Mark]]:
        """Each exercise's blank result, and all the marks in no particular order."""
        exercises = [own[0].exercise for own in works.values()]
        for exercise in exercises[1:]:  # An invalid suite is found before anything is graded.
            with self._judge_for(exercise) as judge:
                _blank(exercise, judge)
        blanks, marks = {}, []
        for exercise in exercises:
            with self._judge_for(exercise) as judge:
                blanks[exercise.id] = _blank(exercise, judge)
                marks += self._marks(works[exercise.id], judge, blanks[exercise.id])
        return blanks, marks

    def _judge_for(self, exercise: Exercise) -> Judge:
        return Judge(exercise, self.seed, self.jobs, leave_out=self.leave_out)

    def _marks(self, works: Sequence[Work], judge: Judge, blank: Result) -> list[Mark]:
        exercise = works[0].exercise
        suite = digests.of_suite(exercise, blank, self.seed, self.leave_out)
        if self.regrade:
            self.store.forget_results(suite)
        done: list[Mark] = []
        shared: records.Shared = {}
        waiting: dict[str, list[Mark]] = {}
        """Those whose submission is being graded, by its digest. Students may share one."""

        def finish(mark: Mark, result: Result) -> None:
            known = mark.result
            result = replace(result, warnings=(*known.warnings, *result.warnings))
            result = replace(result, questions=known.questions, max_score=known.max_score)
            done.append(replace(mark, result=result))
            self.advance()

        def ungraded() -> Iterator[tuple[str, Submission]]:
            for work in works:
                mark, found = self._take_in(work, blank)
                if isinstance(found, Result):
                    finish(mark, found)
                elif blank.status == "grader_error":
                    finish(mark, blank)
                elif record := self.store.result(suite, key := digests.of_submission(found)):
                    self.reused += 1
                    finish(mark, records.from_record(record, blank, shared))
                elif key in waiting:
                    waiting[key].append(mark)
                else:
                    waiting[key] = [mark]
                    yield key, found

        for key, result in judge.grade_all(ungraded()):
            if isinstance(result, GraderError):
                result = _failure(blank, result)
            else:
                self.store.save_result(suite, key, record := records.to_record(result))
                result = records.from_record(record, blank, shared)
            for mark in waiting.pop(key):
                self.graded += 1
                finish(mark, result)
        self.store.commit()
        return done

    def _take_in(self, work: Work, blank: Result) -> tuple[Mark, Submission | Result]:
        """A mark without what the code earns. And the submission, or why there is none."""
        found: Submission | Result
        sources: list[Source] = []
        files: list[File] = []
        try:
            files = work.files(self.course)
            found = own = work.submission(files, self.course)
            sources = [own.main, *companions.imported(own.main, own.modules)]
        except Rejected as rejected:
            found = rejected.result(blank)
            sources = [rejected.source] if rejected.source else []
        except Exception as error:  # One student's files never stop the class.
            found = _failure(blank, error)
        mark = Mark(
            work.student,
            answers.add_to(replace(blank, warnings=work.doubts), work.exercise, files),
            self.store.save_code(_shortened(sources)) if sources else "",
            work.delivery.time if work.delivery else None,
            work.delivery.late if work.delivery else None,
            is_undecided=bool(work.undecided),
        )
        return mark, found


def _blank(exercise: Exercise, judge: Judge) -> Result:
    """If the suite can give no score to anyone, this is a result that says why."""
    try:
        return judge.blank
    except NoScore as refusal:
        failure = Result.of_failure(
            exercise.id, exercise.spec.title, exercise.spec.points, str(refusal)
        )
        return replace(failure, gaps=())


def _failure(blank: Result, error: Exception) -> Result:
    again = "" if isinstance(error, LastingError) else " There is no score. Run the command again."
    message = describe_failure(error) + again
    return Result.of_failure(blank.exercise, blank.title, blank.max_score, message)


def _shortened(sources: Sequence[Source]) -> dict[str, str]:
    files, room = {}, _MOST_CODE
    for source in sources:
        cut = "\n[... the rest is left out ...]" if len(source.text) > room else ""
        files[source.name] = source.text[:room] + cut
        room = max(room - len(source.text), 0)
    return files
