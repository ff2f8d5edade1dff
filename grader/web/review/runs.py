"""The slow work of the review, which runs in subprocesses.

One job is a batch: a run that marks the whole class and writes the marks folder. The other looks
for similar programs.
"""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from grader.classroom import compare_code
from grader.classroom.decisions.covered_work import SeenWork
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, MarkKey, Student
from grader.classroom.outputs.all_files import report_paths
from grader.classroom.planning import BatchRequest
from grader.classroom.record.history import open_marks_store
from grader.classroom.record.store import StoreInUse
from grader.classroom.run import BatchSummary, run_batch
from grader.classroom.scores.graded_attempts import StudentAttempts
from grader.classroom.similarity.pairs import Author, Pair
from grader.classroom.students.roster import Roster
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Source
from grader.reports.wording import safe

_LOCK_TIMEOUT_SECONDS = 20
"""How long to wait for another batch to release the marks folder.

A review that was killed may have left a batch behind that is still finishing.
"""
_RETRY_SECONDS = 0.3


@dataclass(frozen=True)
class FinishedBatch:
    """The results of one grading of the whole class, and the students' code, for the review."""

    summary: BatchSummary
    code: Mapping[str, Mapping[str, str]]
    """The text of each student's files, by `Mark.code` and then by file name."""

    @cached_property
    def attempts(self) -> dict[MarkKey, StudentAttempts]:
        return {each.key: each for each in self.summary.final_mark_inputs.attempts}

    @property
    def roster(self) -> Roster:
        return self.summary.final_mark_inputs.context.roster

    @cached_property
    def seen_work(self) -> SeenWork:
        attempts = {key: each.marks for key, each in self.attempts.items()}
        return SeenWork(self.summary.final_mark_inputs.context.last_marks, attempts)

    @cached_property
    def keys_by_shown_id(self) -> dict[MarkKey, MarkKey]:
        """Each mark's (student id, exercise), by the same pair as the page sends it back.

        The two differ if the id has control characters, because the page gets those escaped.
        """
        return {(safe(id), exercise): (id, exercise) for id, exercise in self.attempts}

    @cached_property
    def reports(self) -> dict[Student, str]:
        """The path of each student's report, relative to the marks folder."""
        return report_paths(dict.fromkeys(each.latest.student for each in self.attempts.values()))

    @cached_property
    def work_digest(self) -> str:
        """A digest of every student's id and code, which changes when new work arrives."""
        return digest([(mark.student.id, mark.code) for mark in self.summary.outcome.marks])

    @cached_property
    def page_digest(self) -> str:
        """A digest of the code, scores, notices and file names that the review's page shows."""
        scores = [(each.latest.result.score, each.latest.group) for each in self.attempts.values()]
        notices = self.summary.final_mark_inputs.notices
        return digest(self.work_digest, scores, notices, self.summary.files)

    def sources(self, mark: Mark) -> list[Source]:
        return [Source(*each) for each in self.code.get(mark.code, {}).items()]

    def authors(self) -> dict[str, list[Author]]:
        """Return the students' programs to compare for similarity, by exercise id.

        Work that was not started is left out.
        """
        found = defaultdict(list)
        for mark in self.summary.outcome.marks:
            if mark.sender and mark.result.status != "not_started":
                who = mark.student.id, mark.student.name, mark.sender
                found[mark.exercise].append(
                    compare_code.make_author(*who, mark.time, self.sources(mark))
                )
        return found


def run_again(request: BatchRequest) -> FinishedBatch:
    """Mark the class again from the work in the marks folder, to update all its output files.

    If another run is using the folder, retry for a while and then raise StoreInUse.
    """
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
    while True:
        try:
            summary = run_batch(request, lambda total: lambda: None)
            attempts = summary.final_mark_inputs.attempts
            keys = {mark.code for each in attempts for mark in each.marks}
            with open_marks_store(request.out) as store:
                return FinishedBatch(summary, {key: store.code(key) for key in keys})
        except StoreInUse:
            if time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


def find_similar_pairs(course: Course, authors: Mapping[str, list[Author]]) -> list[Pair]:
    """Return the pairs of students' programs that are suspiciously alike, the most alike first."""
    found = (
        compare_code.compare_exercise(Exercise.load(course.root, id), own)
        for id, own in authors.items()
    )
    return compare_code.sort_pairs(pair for pairs in found for pair in pairs)
