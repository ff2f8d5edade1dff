"""The slow work behind a review. Each function here runs in a process of its own."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from grader.classroom import comparing
from grader.classroom.attempts import Attempts
from grader.classroom.decisions.notes import SeenWork
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, MarkKey, Student
from grader.classroom.outputs.listing import report_paths
from grader.classroom.planning import BatchRequest
from grader.classroom.record.history import open_marks_store
from grader.classroom.record.store import InUse
from grader.classroom.roster import Roster
from grader.classroom.run import BatchSummary, run_batch
from grader.classroom.similarity.pairs import Author, Pair
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Source
from grader.reports.wording import safe

_PATIENCE, _PAUSE = 20, 0.3
"""In seconds. A review that was killed may have left a run that is still finishing."""


@dataclass(frozen=True)
class FinishedBatch:
    summary: BatchSummary
    code: Mapping[str, Mapping[str, str]]
    """Each student's files, by `Mark.code`."""

    @cached_property
    def attempts(self) -> dict[MarkKey, Attempts]:
        return {each.key: each for each in self.summary.settling_inputs.attempts}

    @property
    def roster(self) -> Roster:
        return self.summary.settling_inputs.context.roster

    @cached_property
    def seen_work(self) -> SeenWork:
        attempts = {key: each.marks for key, each in self.attempts.items()}
        return SeenWork(self.summary.settling_inputs.context.last_marks, attempts)

    @cached_property
    def keys(self) -> dict[MarkKey, MarkKey]:
        """From a student's id as a page shows it, to the id itself."""
        return {(safe(id), exercise): (id, exercise) for id, exercise in self.attempts}

    @cached_property
    def reports(self) -> dict[Student, str]:
        return report_paths(dict.fromkeys(each.latest.student for each in self.attempts.values()))

    @cached_property
    def work(self) -> str:
        return digest([(mark.student.id, mark.code) for mark in self.summary.outcome.marks])

    @cached_property
    def page_digest(self) -> str:
        """A digest of what the page shows from this batch: code, scores, notices and file names."""
        scores = [(each.latest.result.score, each.latest.group) for each in self.attempts.values()]
        return digest(self.work, scores, self.summary.settling_inputs.notices, self.summary.files)

    def sources(self, mark: Mark) -> list[Source]:
        return [Source(*each) for each in self.code.get(mark.code, {}).items()]

    def authors(self) -> dict[str, list[Author]]:
        """By the exercise."""
        found = defaultdict(list)
        for mark in self.summary.outcome.marks:
            if mark.sender and mark.result.status != "not_started":
                who = mark.student.id, mark.student.name, mark.sender
                found[mark.exercise].append(comparing.author(*who, mark.time, self.sources(mark)))
        return found


def run_again(request: BatchRequest) -> FinishedBatch:
    """A batch on the work that the folder has. It brings every output up to date."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            summary = run_batch(request, lambda total: lambda: None)
            attempts = summary.settling_inputs.attempts
            keys = {mark.code for each in attempts for mark in each.marks}
            with open_marks_store(request.out) as store:
                return FinishedBatch(summary, {key: store.code(key) for key in keys})
        except InUse:
            if time.monotonic() > deadline:
                raise
            time.sleep(_PAUSE)


def similar(course: Course, authors: Mapping[str, list[Author]]) -> list[Pair]:
    found = (
        comparing.for_exercise(Exercise.load(course.root, id), own) for id, own in authors.items()
    )
    return comparing.in_order(pair for pairs in found for pair in pairs)
