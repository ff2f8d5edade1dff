"""Finds the suspect lines of a class's wrong programs, after all of them have their scores.

Each line is stored as soon as it is found. A search that is interrupted loses only the programs
that the workers had at that moment.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.classroom import digests
from grader.classroom.intake.model import ExerciseWork
from grader.classroom.marks import Notice
from grader.classroom.record import results
from grader.classroom.record.gradings import GradingFacts, digest_of_exercise
from grader.classroom.record.store import Store
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.errors import GraderError, count_with_noun
from grader.feedback.grading import FindSuspect
from grader.judge.entry import Judge, spawn_workers

_MAX_PROGRAMS_TO_FORK = 40
"""By now this process has the libraries for the outputs, and a fork of it makes large judges. With
more programs than this, it pays to start the workers as new interpreters."""


@dataclass(frozen=True)
class LineSearch:
    """The wrong programs of a class that still need a search, and the settings to run it with."""

    works: Mapping[str, Mapping[str, ExerciseWork]]
    """Where each program's files are, by the exercise's id and the submission's digest."""
    facts: GradingFacts
    course: Course
    jobs: int
    leave_out: Sequence[Path]
    spawns_workers: bool
    """Whether the workers are new interpreters, because this process is too large to fork."""

    @property
    def count(self) -> int:
        return sum(map(len, self.works.values()))

    @property
    def id(self) -> str:
        """A digest that tells this search from that of another batch on the same folder."""
        return digests.digest(
            [(self.facts.exercises[id].suite, sorted(own)) for id, own in self.works.items()]
        )

    def run(self, store: Store, on_progress: Callable[[], None]) -> list[Notice]:
        """Find and store each line. Return a notice if some programs could not be searched."""
        done = 0
        for id in self.works:
            for _ in self._search_exercise(id, store):
                done += 1
                on_progress()
        if done == self.count:
            return []
        message = (
            f"{count_with_noun(self.count - done, 'program')} could not be searched for a suspect "
            "line. The scores are not affected. Run `grade batch` again to retry."
        )
        return [Notice("files", message)]

    def _search_exercise(self, id: str, store: Store) -> Iterator[str]:
        """Search one exercise's programs, and yield the digest of each when it is stored."""
        graded, exercise = self.facts.exercises[id], Exercise.load(self.course.root, id)
        if digest_of_exercise(exercise) != graded.own_files:  # It was edited after the grading.
            return
        codec = results.ResultCodec(graded.blank)

        def jobs_to_run() -> Iterator[tuple[tuple[str, str], FindSuspect]]:
            """Yield each job with its digest and record. Files are read only when it is due."""
            for key, work in self.works[id].items():
                record = store.result(graded.suite, key) or ""
                try:
                    submission = work.submission(work.files(self.course), self.course)
                    job = FindSuspect(submission, codec.read(record), results.read_clues(record))
                except (Rejected, OSError, ValueError):  # The work or its result is gone.
                    continue
                if digests.of_submission(submission) == key:
                    yield (key, record), job

        if self.spawns_workers or len(self.works[id]) > _MAX_PROGRAMS_TO_FORK:
            spawn_workers(self.jobs)
        with Judge(exercise, self.facts.seed, self.jobs, leave_out=self.leave_out) as judge:
            for (key, record), found in judge.run_all(jobs_to_run()):
                if not isinstance(found, GraderError):
                    searched = results.with_search(record, found)
                    store.replace_result(graded.suite, key, record, searched)
                    yield key
