"""The data types that the steps of `grade batch` pass to each other. The central one is `Mark`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from functools import cached_property

from grader.classroom.by_hand import ByHand, Criterion, ItemUse, MarkerProgress
from grader.classroom.digests import digest
from grader.classroom.needs_attention import (
    NEEDS_ACTION,
    TOPIC_HEADINGS,
    AttentionTopic,
    Concern,
    ConcernKind,
)
from grader.lms.downloads import Sender
from grader.points import rounded, total
from grader.results import Check, Diagnosis, Obstacle, Result, status_for

EXCUSED = "excused"
OVERRIDE_PREFIX = "Override:"
"""The start of an overridden mark's note. It is the only sign of an override in grades.csv."""
_ALL_CHECKS = "All checks, as graded earlier"
_MAX_IDS_IN_TITLE = 3

MarkKey = tuple[str, str]
"""A student's id and an exercise's id, which together identify a mark."""
WorkId = tuple[str, str]
"""A sender's id and a digest of what they handed in, which together identify some work."""


@dataclass(frozen=True)
class Student:
    """One person in the class. Two `Student` objects are equal if their ids are."""

    id: str
    """The `student_id` of grades.csv. It is unique within the class."""
    name: str = field(default="", compare=False)
    system: str = field(default="", compare=False)
    """The name of the LMS that the id comes from."""
    gradebook_ids: tuple[str, ...] = field(default=(), compare=False)
    """The id of the student's gradebook row, followed by that row's other ids, such as a username.
    """
    team: str = field(default="", compare=False)
    """The name of the student's team, or an empty string."""

    @property
    def label(self) -> str:
        """The name and the id, as a summary lists the student."""
        return self.id if self.name in ("", self.id) else f"{self.name} ({self.id})"


@dataclass(frozen=True)
class Notice:
    """One item in the teacher's "Needs attention" list, about one student or the whole run."""

    topic: AttentionTopic
    message: str
    student: Student | None = None
    exercise: str = ""
    is_held: bool = False
    """Whether the problem keeps a mark out of the gradebook."""

    @property
    def text(self) -> str:
        return f"Held back. {self.message}" if self.is_held else self.message

    @property
    def only_asks_for_a_look(self) -> bool:
        """Return whether the notice is dealt with once the teacher has seen it."""
        return bool(self.student) and not self.is_held and self.topic not in NEEDS_ACTION

    @property
    def token(self) -> str:
        """Return a short hash of what the notice says, by which "Seen" remembers it."""
        return digest(self.topic, self.message)[:16]


@dataclass(frozen=True)
class GivenTime:
    """A stored record of the time that submitted.csv gave to some work."""

    work: WorkId
    exercise: str
    time: datetime


@dataclass(frozen=True)
class Deadline:
    """When one student's work was due, and how late it came."""

    due: datetime | None = None
    extended_to: datetime | None = None
    steps_late: int = 0
    """How many times the late penalty applies: once, or once for each day or hour."""


@dataclass(frozen=True)
class Mark:
    """One student's score for one exercise, with all that led to it. It is a row of grades.csv.

    The marks folder stores each mark without the details of its checks.
    """

    student: Student
    result: Result
    sender: Sender | None = None
    """The student or team under whom the download files this work."""
    suite: str = ""
    """The digest of the suite that graded the work, or an empty string if that is unknown."""
    code: str = ""
    """The key under which the store has the student's files."""
    work: str = ""
    """A digest of what was handed in, or an empty string if that is unknown."""
    time: datetime | None = None
    late: bool | None = None
    """Whether the work was late, or None if that is unknown."""
    penalty: Fraction = Fraction(0)
    override: Fraction | None = None
    """The score that the teacher set in overrides.csv, if any."""
    note: str = ""
    """A note for the teacher, which the student does not see."""
    concerns: tuple[Concern, ...] = ()
    is_excused: bool = False
    is_frozen: bool = False
    """Whether only the score of an earlier run is known, and the work cannot be graded again."""
    group: str = ""
    """The id of the group of programs that fail in the same way, or an empty string."""
    hand: ByHand = ByHand()  # noqa: RUF009  (it is frozen)
    deadline: Deadline = Deadline()
    submission: str = ""
    """The key under which the store has the work's result. Empty if it does not keep that."""
    deliveries: tuple[str, ...] = ()
    """The digests of the deliveries that have the work's files, the latest last."""

    @property
    def exercise(self) -> str:
        return self.result.exercise

    @property
    def key(self) -> MarkKey:
        return self.student.id, self.exercise

    @property
    def has_work(self) -> bool:
        return self.result.status != "missing"

    @property
    def work_id(self) -> WorkId:
        if self.sender and self.has_work:
            return self.sender.ids[0], self.work
        return "", ""

    @property
    def status(self) -> str:
        return EXCUSED if self.is_excused else self.result.status

    @cached_property
    def max_score(self) -> Fraction:
        return self.result.max_score + self.hand.out_of

    @cached_property
    def earned(self) -> Fraction | None:
        """Return the checks' score plus the points given by hand, before any late penalty."""
        score = self.result.score
        return None if score is None else self.hand.added_to(score, self.result.max_score)

    @cached_property
    def score(self) -> Fraction | None:
        """Return the final score: after any late penalty, or as the teacher set it by hand.

        Return None if the student is excused, or if the grader gave no score.
        """
        if self.is_excused:
            return None
        if self.override is not None:
            return self.override
        return None if self.earned is None else self.earned - self.penalty

    @property
    def shown(self) -> str:
        """Return the score as grades.csv shows it: rounded, or empty if there is none."""
        return "" if self.score is None else str(rounded(self.score, self.max_score))

    @property
    def held(self) -> Concern | None:
        """Return the first reason why the mark must stay out of the gradebook for now, or None."""
        return next((each for each in self.concerns if each.holds_back), None)

    @property
    def is_missing(self) -> bool:
        """Return whether the student has no work, and no points from the teacher either."""
        return not (self.has_work or self.override is not None or self.hand.has_own_points)

    @property
    def lateness(self) -> str:
        """Return the text for the `late` column of grades.csv."""
        if not self.has_work:
            return ""
        return {True: "yes", False: "no", None: "unknown"}[self.late]

    @property
    def has_findings(self) -> bool:
        """Return whether there are results of checks to show.

        There are none if only an earlier run's score is left of the work, or for an excused student
        who handed in nothing.
        """
        return not (self.is_frozen or (self.is_excused and not self.has_work))

    def with_concern(self, kind: ConcernKind, message: str) -> "Mark":
        return replace(self, concerns=(*self.concerns, Concern(kind, message)))

    def with_note(self, note: str) -> "Mark":
        return replace(self, note=f"{self.note} {note}".strip())

    def notices(self) -> list[Notice]:
        return [
            Notice(each.topic, each.message, self.student, self.exercise, each.holds_back)
            for each in self.concerns
        ]

    def summary(self) -> "Mark":
        """Return the mark without its checks' details, as the marks folder stores it."""
        full = self.result
        result = score_only(
            full.exercise, full.score, full.max_score, full.obstacle, full.file, full.mistakes
        )
        concerns = (self.held,) if self.held else ()
        return replace(self, result=result, concerns=concerns, submission="")


def score_only(
    exercise: str,
    score: Fraction | None,
    max_score: Fraction,
    obstacle: Obstacle | None,
    file: str,
    mistakes: str,
) -> Result:
    """Return a result that has only a total score, as one check in place of all the real ones."""
    return Result(
        exercise,
        "",
        status_for(obstacle) if obstacle else "graded",
        max_score,
        gaps=(),
        file=file,
        obstacle=obstacle,
        checks=(Check(_ALL_CHECKS, "", True, score or Fraction(0), "passed"),),
        diagnoses=tuple(Diagnosis(id, "") for id in mistakes.split()),
    )


@dataclass(frozen=True)
class Change:
    """A row of `changes.csv`. `before` or `after` is empty if there was no score."""

    time: str
    student_id: str
    exercise: str
    before: str
    after: str
    cause: str


@dataclass(frozen=True)
class ClassMarks:
    """The outcome of `grade batch`: all marks of the class, and all messages for the teacher.

    The output files are made from it.
    """

    source: str
    """The name of the download."""
    system: str
    """The name of the LMS that the download came from."""
    course: str
    """The path of the course, or an empty string for the built-in course."""
    seed: int
    blanks: dict[str, Result]
    """Each exercise's title, points and checks, as a result without verdicts, by exercise id."""
    marks: list[Mark]
    """All marks, sorted by student id and then by exercise."""
    notices: list[Notice]
    changes: list[Change]
    """The changes of marks that this run reports."""
    advice: list[str] = field(default_factory=list)
    """Paragraphs that tell the teacher how to upload the files to the LMS safely."""
    criteria: Mapping[str, Sequence[Criterion]] = field(default_factory=dict)
    """The criteria for marking by hand, by the exercise's id."""
    revealed: frozenset[str] = frozenset()
    """The exercises for which students see what the hidden checks found."""
    seen: Sequence[Notice] = ()
    """The notices that the teacher has seen, and that are therefore not among `notices`."""
    due: Mapping[str, datetime] = field(default_factory=dict)
    """The due date of each exercise that has one."""
    markers: Sequence[MarkerProgress] = ()
    """How far each marker is, if the class has been split."""
    packed: Mapping[MarkKey, tuple[str, str]] = field(default_factory=dict)
    """For each mark whose work is in a pack: the marker's name, and the student's id there."""
    rubric: Sequence[ItemUse] = ()
    """Each item of the rubric, and how often it was given."""

    def max_score(self, exercise: str) -> Fraction:
        by_hand = total(each.out_of for each in self.criteria.get(exercise, ()))
        return self.blanks[exercise].max_score + by_hand

    @property
    def title(self) -> str:
        ids = list(self.blanks)
        return ", ".join(ids) if len(ids) <= _MAX_IDS_IN_TITLE else f"{len(ids)} exercises"

    def by_key(self) -> dict[MarkKey, Mark]:
        """Return the marks by student id and exercise id.

        The key `(student id, "")` has the student's first mark.
        """
        firsts = {(mark.student.id, ""): mark for mark in reversed(self.marks)}
        return firsts | {mark.key: mark for mark in self.marks}

    def by_student(self) -> dict[Student, list[Mark]]:
        found: dict[Student, list[Mark]] = {}
        for mark in self.marks:
            found.setdefault(mark.student, []).append(mark)
        return found

    def by_topic(self) -> dict[AttentionTopic, list[Notice]]:
        """Return the items of the teacher's "Needs attention" list by topic, such as lateness.

        Within a topic, those that keep a mark out of the gradebook come first.
        """
        ordered = sorted(self.notices, key=lambda notice: not notice.is_held)
        found = {
            topic: [each for each in ordered if each.topic == topic] for topic in TOPIC_HEADINGS
        }
        return {topic: notices for topic, notices in found.items() if notices}
