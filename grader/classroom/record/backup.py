"""Writes and reads `backup.json`, which helps to rebuild a marks folder's lost database."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from grader import writing
from grader.classroom import stored_json
from grader.classroom.decisions.covered_work import Note
from grader.classroom.marks import Mark, Student
from grader.classroom.record.packs import PackRecord
from grader.classroom.record.teams import KnownTeam
from grader.lms.downloads import Sender
from grader.results import Obstacle

NAME = "backup.json"


@dataclass(frozen=True)
class MarkOrigin:
    """The facts about a mark that grades.csv lacks: whose it is, and which work it is for."""

    student: Student
    exercise: str
    sender: Sender | None
    work: str
    obstacle: Obstacle | None


@dataclass(frozen=True)
class Backup:
    """The contents of backup.json."""

    notes: Sequence[Note] = field(default_factory=list)
    teams: Sequence[KnownTeam] = field(default_factory=list)
    origins: Sequence[MarkOrigin] = field(default_factory=list)
    packs: Sequence[PackRecord] = field(default_factory=list)
    format: Literal[1] = 1


def render(
    notes: Sequence[Note],
    teams: Sequence[KnownTeam],
    marks: Iterable[Mark],
    packs: Sequence[PackRecord],
) -> bytes:
    origins = [
        MarkOrigin(m.student, m.exercise, m.sender, m.work, m.result.obstacle) for m in marks
    ]
    return stored_json.to_json(Backup(notes, teams, origins, packs)).encode()


def read(out: Path) -> Backup:
    """Return a marks folder's backup.json, or an empty `Backup` if it is absent or damaged."""
    try:
        return stored_json.from_json(writing.read(out / NAME) or b"", Backup)
    except ValueError:
        return Backup()
