"""What the steps of a batch hand to one another."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from typing import Literal

from grader.results import Result
from grader.submissions.downloads.model import Student

Topic = Literal[
    "grader_error",
    "unmatched",
    "unreadable",
    "doubtful",
    "timeout",
    "missing",
    "lateness",
    "gradebook",
    "files",
]
TOPICS: dict[Topic, str] = {
    "grader_error": "The grader failed",
    "unmatched": "Not matched",
    "unreadable": "Unreadable",
    "doubtful": "Check what was graded",
    "timeout": "Timed out",
    "missing": "Missing",
    "lateness": "Lateness",
    "gradebook": "Gradebook",
    "files": "Files",
}
"""The headings of the list of things that need attention, the most urgent first."""


@dataclass(frozen=True)
class Notice:
    """Something that the teacher should look at."""

    topic: Topic
    message: str
    student: Student | None = None
    exercise: str = ""


@dataclass(frozen=True)
class Mark:
    """One student's row for one exercise."""

    student: Student
    result: Result
    code: str = ""
    """The key under which the store has the student's files."""
    time: datetime | None = None
    late: bool | None = None
    penalty: Fraction = Fraction(0)
    override: Fraction | None = None
    note: str = ""
    """For the teacher alone."""
    is_undecided: bool = False
    """Whether nobody can tell which exercise the file is for. Then its 0 is no grade."""

    @property
    def exercise(self) -> str:
        return self.result.exercise

    @cached_property
    def score(self) -> Fraction | None:
        """After the late penalty or the override."""
        if self.override is not None:
            return self.override
        return None if self.result.score is None else self.result.score - self.penalty

    @property
    def is_missing(self) -> bool:
        return self.result.status == "missing" and self.override is None

    @property
    def lateness(self) -> str:
        if self.result.status == "missing":
            return ""
        return {True: "yes", False: "no", None: "unknown"}[self.late]


@dataclass(frozen=True)
class Outcome:
    """All that a batch found."""

    source: str
    system: str
    blanks: dict[str, Result]
    """Each exercise's title, points and checks, by its id."""
    marks: list[Mark]
    """Sorted by student, then exercise."""
    notices: list[Notice]

    def by_student(self) -> dict[Student, list[Mark]]:
        groups: dict[Student, list[Mark]] = {}
        for mark in self.marks:
            groups.setdefault(mark.student, []).append(mark)
        return groups

    def by_topic(self) -> dict[Topic, list[Notice]]:
        groups = {topic: [each for each in self.notices if each.topic == topic] for topic in TOPICS}
        return {topic: notices for topic, notices in groups.items() if notices}
