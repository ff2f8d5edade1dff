"""The marks of several folders in one table, with a row for each student."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from grader.classroom.decisions.files import TeacherFiles
from grader.classroom.marks import Mark
from grader.classroom.outputs import folder
from grader.classroom.record.history import History, read_history
from grader.errors import UsageError, counted
from grader.lms.csv_writing import Cell
from grader.lms.names import plain_id, words
from grader.lms.systems import system_named
from grader.points import rounded, total


@dataclass
class _Row:
    id: str
    name: str
    marks: dict[int, list[Mark]] = field(default_factory=dict)
    """By the number of the folder."""


@dataclass(frozen=True)
class Term:
    headings: list[str]
    rows: list[list[Cell]]
    notes: list[str]


def add_up(folders: Sequence[Path]) -> Term:
    """A mark that is held back leaves its cell and the total empty. An excusal, only its cell."""
    if len({os.path.realpath(each) for each in folders}) < len(folders):
        raise UsageError("One folder is named twice, and its marks would count twice. Drop one.")
    rows: list[_Row] = []
    found: dict[tuple[str, str], _Row] = {}
    histories = list(map(_read, folders))
    notes = [note for pair in zip(folders, histories, strict=True) for note in _notes(*pair)]
    # A folder with a gradebook knows each student by several names, so it joins the others.
    for number, history in sorted(enumerate(histories), key=lambda pair: _lacks_aliases(pair[1])):
        students: dict[str, list[Mark]] = {}
        for mark in history.marks.values():
            students.setdefault(mark.student.id, []).append(mark)
        counts = Counter(sign for own in students.values() for sign in set(_signs(own[0])))
        for id, own in students.items():
            signs = [sign for sign in _signs(own[0]) if counts[sign] == 1]
            known = (found[each] for each in signs if each in found)
            if (row := next((each for each in known if number not in each.marks), None)) is None:
                rows.append(row := _Row(id, own[0].student.name))
            row.marks[number] = own
            row.name = row.name if row.name not in ("", row.id) else own[0].student.name
            found |= {sign: found.get(sign, row) for sign in signs}
    table = [_values(row, len(folders)) for row in sorted(rows, key=lambda row: row.id)]
    return Term(["student_id", "name", *_headings(folders), "total"], table, notes)


def _read(out: Path) -> History:
    if folder.is_ours(out) and (history := read_history(out)).marks:
        return history
    raise UsageError(f"{out} holds no marks. Name folders that `grade batch` wrote with --out.")


def _lacks_aliases(history: History) -> bool:
    return not any(mark.student.gradebook_ids for mark in history.marks.values())


def _notes(out: Path, history: History) -> Iterator[str]:
    if history.last_run.decisions not in ("", TeacherFiles.read(out).digest):
        yield f"{out}: decisions were edited after its last run. Run `grade batch` on it again."
    if held := sum(map(_is_unsure, history.marks.values())):
        yield f"{out}: {counted(held, 'mark')} held back, and left empty. {folder.PAGE} says why."
    for each in history.assignment.exercises:
        if not each.is_assigned:
            yield f"{out}: this includes {each.id}, which only a few handed in."


def _signs(mark: Mark) -> Iterator[tuple[str, str]]:
    """What is the same for a student in every folder, the surest first.

    If the LMS numbers its students anew for each assignment, an address or the name has to do.
    """
    student, ids = mark.student, mark.student.gradebook_ids
    if not system_named(student.system).has_lasting_ids:
        yield from (("key", plain_id(each)) for each in ids if "@" in each)
        if len(name := words(student.name)) > 1:
            yield "name", " ".join(sorted(name))
        return
    yield from (("key", plain_id(each)) for each in (*ids[:1], student.id))
    yield from (("key", plain_id(each)) for each in ids[1:] if not each.isdecimal())
    if mark.sender and not ids:  # Of clones named ASSIGNMENT-USERNAME, the username.
        yield from (("key", plain_id(each)) for each in mark.sender.keys[-1:])


def _is_unsure(mark: Mark) -> bool:
    return not mark.is_excused and (mark.score is None or mark.held is not None)


def _values(row: _Row, folders: int) -> list[Cell]:
    def summed(marks: Sequence[Mark]) -> Cell:
        counted = [mark for mark in marks if not mark.is_excused]
        if not counted or any(map(_is_unsure, counted)):
            return None
        out_of = total(mark.max_score for mark in counted)
        return rounded(total(mark.score or Fraction(0) for mark in counted), out_of)

    cells = [summed(row.marks.get(number, [])) for number in range(folders)]
    return [row.id, row.name, *cells, summed([m for own in row.marks.values() for m in own])]


def _headings(folders: Sequence[Path]) -> list[str]:
    """Each folder's name, or its path as given where the name would not tell it apart."""
    names = [Path(os.path.abspath(each)).name for each in folders]
    taken = Counter([*names, "student_id", "name", "total"])
    return [
        name if taken[name] == 1 else each.as_posix() + "/" * (each.as_posix() == name)
        for name, each in zip(names, folders, strict=True)
    ]
