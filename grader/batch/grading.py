"""Grades a class's work on one exercise, reusing every stored result that still holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from grader.batch import digests, records
from grader.batch.model import Mark
from grader.batch.sorting import Work
from grader.batch.store import Store
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError, UsageError, describe_failure
from grader.feedback.practice import Practice
from grader.feedback.store import practice_for, stored
from grader.feedback.tutor import concluded
from grader.judge.grading import blank_result, grade, refused
from grader.judge.pool import Task, in_sandbox, run_tasks
from grader.judge.suite import Suite
from grader.languages.source import Rejected, Source, Submission
from grader.results import Check, Result
from grader.sandbox.base import Sandbox
from grader.submissions import answers
from grader.submissions.files import File

_MOST_CODE = 50_000
"""How many characters of a student's files are kept for the teacher's page."""


def blank_for(exercise: Exercise, seed: int) -> Result:
    ((_, blank),) = run_tasks(exercise, seed, [(None, blank_result)], jobs=1)
    if isinstance(blank, GraderError):
        raise blank
    return blank


@dataclass
class Grader:
    course: Course
    store: Store
    seed: int
    jobs: int
    regrade: bool
    advance: Callable[[], None]
    """Is called once for each student's work."""
    graded: int = 0
    reused: int = 0

    def marks(self, works: Sequence[Work], blank: Result) -> Iterator[Mark]:
        """In no particular order."""
        exercise = works[0].exercise
        suite = digests.of_suite(exercise, blank, self.seed)
        if self.regrade:
            self.store.forget_results(suite)
        done: list[Mark] = []
        shared: dict[str, tuple[Check, ...]] = {}
        waiting: dict[str, list[Mark]] = {}
        """Those whose submission is being graded, by its digest. Students may share one."""

        def finish(mark: Mark, result: Result) -> None:
            known = mark.result
            result = replace(result, warnings=(*known.warnings, *result.warnings))
            result = replace(result, questions=known.questions, max_score=known.max_score)
            done.append(replace(mark, result=result))
            self.advance()

        def tasks() -> Iterator[tuple[str, Task[str]]]:
            for work in works:
                mark, found = self._take_in(work, blank)
                if isinstance(found, Result):
                    finish(mark, found)
                elif record := self.store.result(suite, key := digests.of_submission(found)):
                    self.reused += 1
                    finish(mark, records.from_record(record, blank, shared))
                elif key in waiting:
                    waiting[key].append(mark)
                else:
                    waiting[key] = [mark]
                    yield key, partial(_judge, submission=found)

        for key, record in self._run(exercise, tasks()):
            if isinstance(record, GraderError):
                result = _failure(blank, record)
            else:
                self.store.save_result(suite, key, record)
                result = records.from_record(record, blank, shared)
            for mark in waiting.pop(key):
                self.graded += 1
                finish(mark, result)
        self.store.commit()
        return iter(done)

    def _take_in(self, work: Work, blank: Result) -> tuple[Mark, Submission | Result]:
        """A mark without what the code earns. And the submission, or why there is none."""
        found: Submission | Result
        sources: list[Source] = []
        files: list[File] = []
        try:
            files = work.files(self.course)
            found = work.submission(files, self.course)
            sources = [found.main, *found.helpers.values()]
        except Rejected as rejected:
            found = refused(blank, rejected)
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

    def _run(
        self, exercise: Exercise, tasks: Iterator[tuple[str, Task[str]]]
    ) -> Iterator[tuple[str, str | GraderError]]:
        if first := next(tasks, None):
            practice = self._practice(exercise)
            everything = chain([first], tasks)
            yield from run_tasks(exercise, self.seed, everything, self.jobs, practice=practice)

    def _practice(self, exercise: Exercise) -> Practice | str:
        """The practice data, or what is wrong with it. The scores stand either way."""
        if (practice := stored(exercise)) is None:
            try:
                practice = in_sandbox(self.course, partial(practice_for, exercise))
            except UsageError:
                return f"`grade verify {exercise.id}` finds a fault."
        for case in practice.cases:
            _ = case.call.packed  # Parsed once here, and not by each judge.
        return practice


def _judge(suite: Suite, sandbox: Sandbox, submission: Submission, practice: Practice | str) -> str:
    result, program = grade(suite, sandbox, lambda: submission)
    return records.to_record(concluded(result, program, lambda: practice))


def _failure(blank: Result, error: Exception) -> Result:
    return Result.of_failure(blank.exercise, blank.title, blank.max_score, describe_failure(error))


def _shortened(sources: Sequence[Source]) -> dict[str, str]:
    files, room = {}, _MOST_CODE
    for source in sources:
        cut = "\n[... the rest is left out ...]" if len(source.text) > room else ""
        files[source.name] = source.text[:room] + cut
        room = max(room - len(source.text), 0)
    return files
