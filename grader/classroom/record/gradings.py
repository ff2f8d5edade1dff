"""Records how the last grading turned out, so that later runs can do without the course.

With this record and the stored results, a marks folder opens on any system and under any Python.
`scores/stored.py` turns the record back into marks.
"""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from grader import writing
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, Notice
from grader.classroom.needs_attention import Concern
from grader.classroom.record.store import Store
from grader.course.exercise import Exercise
from grader.lms.downloads import Delivery, Sender
from grader.results import Reply, Result

_SYSTEM_NAMES = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}


def this_machine() -> str:
    """Return the Python and the system that this process runs on, as "Python 3.11 on Linux"."""
    major, minor = sys.version_info[:2]
    return f"Python {major}.{minor} on {_SYSTEM_NAMES.get(sys.platform, sys.platform)}"


def digest_of_exercise(exercise: Exercise) -> str:
    """Return a digest of an exercise's own files, which is the same on every machine.

    Unlike `digests.of_suite`, this runs no code. So it misses files that a suite reads elsewhere.
    """
    paths = [exercise.public / "exercise.yaml", exercise.key_file]
    paths += [path for _, path in sorted(exercise.visible_files.items())]
    others = [writing.digest(writing.read(path) or b"") for path in paths]
    return digest(exercise.digests(), others)


@dataclass(frozen=True)
class GradedExercise:
    """What the marks folder knows about one exercise, as it was when the class was graded."""

    blank: Result
    """The exercise's title, points and checks, without verdicts."""
    suite: str
    """The digest under which the store has the exercise's results."""
    own_files: str
    """The value of `digest_of_exercise`."""
    starters: tuple[tuple[str, str], ...]
    """The name and the text of each file that the students were given to edit or import."""


@dataclass(frozen=True)
class GradedAttempt:
    """The fields of one attempt's `Mark`, before any decision, that do not name a student."""

    code: str
    work: str
    time: datetime | None
    late: bool | None
    concerns: tuple[Concern, ...]
    deliveries: tuple[str, ...]
    submission: str
    warnings: tuple[str, ...]
    questions: tuple[Reply, ...] | None
    """The answers to the lesson's questions, or None if the student gave none."""
    result: Result | None
    """The whole result, if the store does not have it under the key `submission`."""

    @classmethod
    def of(cls, mark: Mark, blank: Result) -> "GradedAttempt":
        result = mark.result
        return cls(
            mark.code,
            mark.work,
            mark.time,
            mark.late,
            mark.concerns,
            mark.deliveries,
            mark.submission,
            result.warnings,
            None if result.questions == blank.questions else result.questions,
            None if mark.submission else result,
        )


@dataclass(frozen=True)
class GradedSender:
    """The graded attempts of one student or team."""

    id: str
    deliveries: tuple[str, ...]
    """The digests of all that they had handed in, the latest first."""
    attempts: dict[str, tuple[GradedAttempt, ...]] = field(default_factory=dict)
    """Their attempts, the latest first, by the id of each exercise that they have work for."""


@dataclass(frozen=True)
class GradingFacts:
    """The facts about a grading that are the same for the whole class."""

    machine: str
    """The value of `this_machine` where the class was graded."""
    seed: int
    course: str
    """The path of the course, or an empty string for the built-in course."""
    course_ids: tuple[str, ...]
    """The ids of all the course's exercises, including those that were not graded."""
    exercises: dict[str, GradedExercise]
    notices: tuple[Notice, ...]
    """The messages for the teacher that came from sorting the work by exercise."""


class LastGrading(NamedTuple):
    """The record of the last run that graded the class."""

    facts: GradingFacts
    senders: Mapping[str, GradedSender]

    @classmethod
    def read(cls, store: Store) -> "LastGrading | None":
        """Return the record in a marks folder's database, or None if it has none."""
        facts = store.read_records("grading", GradingFacts)
        senders = {each.id: each for each in store.read_records("graded", GradedSender)}
        return cls(facts[0], senders) if facts else None

    def save(self, store: Store) -> None:
        store.save_records("grading", [self.facts])
        store.save_records("graded", self.senders.values())

    def covers(self, work: Mapping[Sender, Sequence[Delivery]], store: Store) -> bool:
        """Return whether all of this work was graded, and still has its result."""
        for sender, deliveries in work.items():
            graded = self.senders.get(sender.id, GradedSender(sender.id, ()))
            if graded.deliveries != tuple(each.digest for each in deliveries):
                return False
            for id, (latest, *_) in graded.attempts.items():
                suite = self.facts.exercises[id].suite
                if not (latest.result or store.result(suite, latest.submission)):
                    return False
        return True

    def limited_to(self, senders: Iterable[Sender], exercises: Collection[str]) -> "LastGrading":
        """Return a copy without the senders and the exercises that `--forget` has dropped."""
        kept = {}
        for each in (self.senders[sender.id] for sender in senders if sender.id in self.senders):
            attempts = {id: own for id, own in each.attempts.items() if id in exercises}
            kept[each.id] = replace(each, attempts=attempts)
        graded = {id: self.facts.exercises[id] for id in exercises}
        return LastGrading(replace(self.facts, exercises=graded), kept)

    @property
    def needs_newer_language(self) -> bool:
        """Return whether some work got no score because it needs a newer Python or Java."""
        latest = (own[0] for each in self.senders.values() for own in each.attempts.values())
        return any(each.result and each.result.obstacle == "newer-language" for each in latest)
