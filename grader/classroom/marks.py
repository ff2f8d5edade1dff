"""What the steps of a batch hand to one another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from functools import cached_property

from grader.classroom.by_hand import ByHand, Criterion
from grader.classroom.concerns import TOPICS, Concern, Kind, Topic
from grader.lms.downloads import Sender
from grader.points import rounded, total
from grader.results import Check, Diagnosis, Obstacle, Result, status_for

EXCUSED = "excused"
_ALL_CHECKS = "All checks, as graded earlier"

MarkKey = tuple[str, str]
"""A student's id, and an exercise."""
WorkId = tuple[str, str]
"""The id of whoever handed some work in, and a digest of it."""


@dataclass(frozen=True)
class Student:
    """One person in the class. Only their ids are ever compared."""

    id: str
    """The `student_id` of grades.csv. No two students in a class have the same."""
    name: str = field(default="", compare=False)
    system: str = field(default="", compare=False)
    """The LMS that the id comes from."""
    gradebook_ids: tuple[str, ...] = field(default=(), compare=False)
    """The id of their row in the gradebook, and then what else that row calls them."""
    team: str = field(default="", compare=False)
    """The name of their team, if they have one."""


@dataclass(frozen=True)
class Notice:
    """Something that the teacher should look at."""

    topic: Topic
    message: str
    student: Student | None = None
    exercise: str = ""
    is_held: bool = False
    """Whether this keeps a mark out of the gradebook."""

    @property
    def text(self) -> str:
        return f"Held back. {self.message}" if self.is_held else self.message


@dataclass(frozen=True)
class Deadline:
    due: datetime | None = None
    extended_to: datetime | None = None
    steps_late: int = 0


@dataclass(frozen=True)
class Mark:
    """One student's row for one exercise. A marks folder stores the `summary` of each."""

    student: Student
    result: Result
    sender: Sender | None = None
    """Whoever the download files the student's work under."""
    suite: str = ""
    """A digest of all that the checks depended on. Empty if that is unknown."""
    code: str = ""
    """The key under which the store has the student's files."""
    work: str = ""
    """A digest that changes when what was handed in does. Empty if that is unknown."""
    time: datetime | None = None
    late: bool | None = None
    penalty: Fraction = Fraction(0)
    override: Fraction | None = None
    note: str = ""
    """For the teacher alone."""
    concerns: tuple[Concern, ...] = ()
    is_excused: bool = False
    is_frozen: bool = False
    """Whether only the score of an earlier run is known, and the work cannot be graded again."""
    group: str = ""
    """The id of the programs that go wrong in the same way."""
    hand: ByHand = ByHand()  # noqa: RUF009  (it is frozen)
    deadline: Deadline = Deadline()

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
        """What the checks and the marks by hand give together."""
        score = self.result.score
        return None if score is None else self.hand.added_to(score, self.result.max_score)

    @cached_property
    def score(self) -> Fraction | None:
        """After the late penalty or the override."""
        if self.is_excused:
            return None
        if self.override is not None:
            return self.override
        return None if self.earned is None else self.earned - self.penalty

    @property
    def shown(self) -> str:
        """The score as `grades.csv` has it."""
        return "" if self.score is None else str(rounded(self.score, self.max_score))

    @property
    def held(self) -> Concern | None:
        """Why the mark is not sure enough for the gradebook."""
        return next((each for each in self.concerns if each.holds_back), None)

    @property
    def is_missing(self) -> bool:
        """Whether there is no work, and the teacher has given no points either."""
        return not (self.has_work or self.override is not None or self.hand.has_own_points)

    @property
    def lateness(self) -> str:
        if not self.has_work:
            return ""
        return {True: "yes", False: "no", None: "unknown"}[self.late]

    @property
    def has_findings(self) -> bool:
        """False where only a score is known, and for an excused student who handed in nothing."""
        return not (self.is_frozen or (self.is_excused and not self.has_work))

    def with_concern(self, kind: Kind, message: str) -> "Mark":
        return replace(self, concerns=(*self.concerns, Concern(kind, message)))

    def with_note(self, note: str) -> "Mark":
        return replace(self, note=f"{self.note} {note}".strip())

    def notices(self) -> list[Notice]:
        return [
            Notice(each.topic, each.message, self.student, self.exercise, each.holds_back)
            for each in self.concerns
        ]

    def summary(self) -> "Mark":
        """The same mark without what each check found, which is stored apart."""
        full = self.result
        result = score_only(
            full.exercise, full.score, full.max_score, full.obstacle, full.file, full.mistakes
        )
        return replace(self, result=result, concerns=(self.held,) if self.held else ())


def score_only(
    exercise: str,
    score: Fraction | None,
    max_score: Fraction,
    obstacle: Obstacle | None,
    file: str,
    mistakes: str,
) -> Result:
    """A result in which one check stands for all."""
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
    """A row of `changes.csv`. A score is empty where there was none."""

    time: str
    student_id: str
    exercise: str
    before: str
    after: str
    cause: str


@dataclass(frozen=True)
class ClassMarks:
    """All that a batch found."""

    source: str
    system: str
    course: str
    """Empty for the built-in one."""
    seed: int
    blanks: dict[str, Result]
    """Each exercise's title, points and checks, by its id."""
    marks: list[Mark]
    """Sorted by student, then exercise."""
    notices: list[Notice]
    changes: list[Change]
    """Those of this run."""
    advice: list[str] = field(default_factory=list)
    """How to upload without harm."""
    criteria: Mapping[str, Sequence[Criterion]] = field(default_factory=dict)
    """Those that each exercise has for marking by hand."""
    revealed: frozenset[str] = frozenset()
    """The exercises for which students see what the hidden checks found."""

    def max_score(self, exercise: str) -> Fraction:
        by_hand = total(each.out_of for each in self.criteria.get(exercise, ()))
        return self.blanks[exercise].max_score + by_hand

    @property
    def title(self) -> str:
        ids = list(self.blanks)
        return ", ".join(ids) if len(ids) < 4 else f"{len(ids)} exercises"

    def by_key(self) -> dict[MarkKey, Mark]:
        """By the student's id and the exercise. An empty exercise gives their first mark."""
        firsts = {(mark.student.id, ""): mark for mark in reversed(self.marks)}
        return firsts | {mark.key: mark for mark in self.marks}

    def by_student(self) -> dict[Student, list[Mark]]:
        groups: dict[Student, list[Mark]] = {}
        for mark in self.marks:
            groups.setdefault(mark.student, []).append(mark)
        return groups

    def by_topic(self) -> dict[Topic, list[Notice]]:
        """Within a topic, what holds a mark back comes first."""
        ordered = sorted(self.notices, key=lambda notice: not notice.is_held)
        groups = {topic: [each for each in ordered if each.topic == topic] for topic in TOPICS}
        return {topic: notices for topic, notices in groups.items() if notices}
