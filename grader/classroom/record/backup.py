"""`backup.json`: what a marks folder needs, besides its CSV files, if its store is lost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from grader import writing
from grader.classroom import encoding
from grader.classroom.decisions.notes import Note
from grader.classroom.marks import Mark, Student
from grader.classroom.record.teams import KnownTeam
from grader.lms.downloads import Sender
from grader.results import Obstacle

NAME = "backup.json"


@dataclass(frozen=True)
class Origin:
    """Whose a mark is, and which work it is for."""

    student: Student
    exercise: str
    sender: Sender | None
    work: str
    obstacle: Obstacle | None


@dataclass(frozen=True)
class Backup:
    notes: Sequence[Note] = field(default_factory=list)
    teams: Sequence[KnownTeam] = field(default_factory=list)
    origins: Sequence[Origin] = field(default_factory=list)
    format: Literal[1] = 1


def render(notes: Sequence[Note], teams: Sequence[KnownTeam], marks: Iterable[Mark]) -> bytes:
    origins = [Origin(m.student, m.exercise, m.sender, m.work, m.result.obstacle) for m in marks]
    return encoding.to_json(Backup(notes, teams, origins)).encode()


def read(out: Path) -> Backup:
    """An empty one if the file is absent or damaged."""
    try:
        return encoding.from_json(writing.read(out / NAME) or b"", Backup)
    except ValueError:
        return Backup()
