"""The slow work behind a review. Each function here runs in a process of its own."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from grader.classroom import comparing
from grader.classroom.digests import digest
from grader.classroom.marks import Mark
from grader.classroom.outputs.listing import report_paths
from grader.classroom.planning import BatchRequest
from grader.classroom.record.marks import MarkKey
from grader.classroom.record.store import InUse, open_store
from grader.classroom.run import BatchSummary, run_batch
from grader.classroom.settling import Attempts
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.languages.source import Source
from grader.lms.downloads import Student
from grader.reports.wording import safe
from grader.similarity.pairs import Author, Pair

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
        for mark in (
            each for each in self.summary.outcome.marks if each.result.status != "not_started"
        ):
            owner = self.attempts[mark.student.id, mark.exercise].owner
            found[mark.exercise].append(
                comparing.author(mark.student, owner, mark.time, self.sources(mark))
            )
        return found


def run_again(request: BatchRequest) -> FinishedBatch:
    """A batch on the work that the folder has. It brings every output up to date."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            summary = run_batch(request, lambda total: lambda: None)
            attempts = summary.settling_inputs.attempts
            keys = {mark.code for each in attempts for mark in (each.latest, *each.earlier)}
            with open_store(request.out) as store:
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
