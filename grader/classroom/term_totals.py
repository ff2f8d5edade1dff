"""Adds up the marks of several marks folders in one table, for `grade total`."""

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
from grader.errors import UsageError, count_with_noun
from grader.lms.names import normalise_id, words
from grader.lms.systems import system_named
from grader.lms.tables import Cell
from grader.points import rounded, total

_FIRST_HEADINGS, _LAST_HEADINGS = ("student_id", "name"), ("total", "max_total")
_PLACES = 2
_Identity = tuple[str, str]
"""A value by which to recognise a student in other folders: ("key", an id) or ("name", a name)."""


@dataclass
class _StudentRow:
    id: str
    name: str
    marks: dict[int, list[Mark]] = field(default_factory=dict)
    """The student's marks in each folder, by the folder's index."""


@dataclass(frozen=True)
class TermTable:
    """A table with a row for each student, a column for each marks folder, and a total."""

    headings: list[str]
    rows: list[list[Cell]]
    notes: list[str]
    """Warnings for the teacher about the folders."""


def make_term_table(folders: Sequence[Path]) -> TermTable:
    """Return a table of each student's score in each marks folder, their total and its maximum.

    A mark that still awaits the teacher's decision leaves its cell and the total empty. An excused
    mark leaves only its cell empty.
    """
    if len({os.path.realpath(each) for each in folders}) < len(folders):
        raise UsageError("One folder is named twice, and its marks would count twice. Drop one.")
    histories = list(map(_read, folders))
    notes: list[str] = []
    for out, history in zip(folders, histories, strict=True):
        notes += _warnings(out, history)
    rows = sorted(_join_students(histories), key=lambda row: row.id)
    maximums = list(map(_maximum_of, histories))
    table = [_cells(row, maximums) for row in rows]
    return TermTable([*_FIRST_HEADINGS, *_headings(folders), *_LAST_HEADINGS], table, notes)


def _join_students(histories: Sequence[History]) -> list[_StudentRow]:
    """Return one row for each student, with their marks from all the folders."""
    rows: list[_StudentRow] = []
    row_of: dict[_Identity, _StudentRow] = {}
    # Folders with a gradebook come first. They have several ids for each student, and so can link
    # other folders that use different ids.
    for index, history in sorted(enumerate(histories), key=lambda pair: _has_no_gradebook(pair[1])):
        students: dict[str, list[Mark]] = {}
        for mark in history.marks.values():
            students.setdefault(mark.student.id, []).append(mark)
        counts = Counter(each for marks in students.values() for each in set(_identities(marks[0])))
        for id, marks in students.items():
            name = marks[0].student.name
            unique = [each for each in _identities(marks[0]) if counts[each] == 1]
            candidates = (row_of[each] for each in unique if each in row_of)
            row = next((each for each in candidates if index not in each.marks), None)
            if row is None:
                row = _StudentRow(id, name)
                rows.append(row)
            row.marks[index] = marks
            if row.name in ("", row.id):
                row.name = name
            for identity in unique:
                row_of.setdefault(identity, row)
    return rows


def _read(out: Path) -> History:
    if folder.is_marks_folder(out) and (history := read_history(out)).marks:
        return history
    raise UsageError(f"{out} holds no marks. Name folders that `grade batch` wrote with --out.")


def _has_no_gradebook(history: History) -> bool:
    return not any(mark.student.gradebook_ids for mark in history.marks.values())


def _warnings(out: Path, history: History) -> Iterator[str]:
    if history.assignment.has_lost_its_course(out):
        yield f"{out}: its course is not here. The stored results were used."
    if history.last_run.decisions not in ("", TeacherFiles.read(out).digest):
        yield f"{out}: decisions were edited after its last run. Run `grade batch` on it again."
    if held := sum(map(_is_unsure, history.marks.values())):
        marks = count_with_noun(held, "mark")
        yield f"{out}: {marks} held back, and left empty. {folder.CLASS_PAGE} says why."
    for each in history.assignment.exercises:
        if not each.is_assigned:
            yield f"{out}: this includes {each.id}, which only a few handed in."


def _identities(mark: Mark) -> Iterator[_Identity]:
    """Yield the values that identify a mark's student across marks folders, the most reliable
    first.

    If the LMS gives its students new numbers for each assignment, the email address and the name
    are used instead.
    """
    student, ids = mark.student, mark.student.gradebook_ids
    if not system_named(student.system).has_lasting_ids:
        yield from (("key", normalise_id(each)) for each in ids if "@" in each)
        if len(name := words(student.name)) > 1:
            yield "name", " ".join(sorted(name))
        return
    yield from (("key", normalise_id(each)) for each in (*ids[:1], student.id))
    yield from (("key", normalise_id(each)) for each in ids[1:] if not each.isdecimal())
    if mark.sender and not ids:  # For a git clone named ASSIGNMENT-USERNAME, this is the username.
        yield from (("key", normalise_id(each)) for each in mark.sender.keys[-1:])


def _is_unsure(mark: Mark) -> bool:
    return not mark.is_excused and (mark.score is None or mark.held is not None)


def _maximum_of(history: History) -> Fraction:
    """Return the maximum score of the exercises that every student of a marks folder had to do."""
    assigned = {each.id for each in history.assignment.exercises if each.is_assigned}
    maximums = {mark.exercise: mark.max_score for mark in history.marks.values()}
    return total(points for id, points in maximums.items() if id in assigned)


def _cells(row: _StudentRow, maximums: Sequence[Fraction]) -> list[Cell]:
    """Return a student's row for `grade total`. `maximums` has that of each marks folder.

    A folder that does not know the student counts towards their maximum. An excused mark does not.
    """
    scores = [_total_score(row.marks.get(index, [])) for index in range(len(maximums))]
    all_marks = [mark for marks in row.marks.values() for mark in marks]
    absent = [points for index, points in enumerate(maximums) if index not in row.marks]
    out_of = total([*absent, *(mark.max_score for mark in all_marks if not mark.is_excused)])
    return [row.id, row.name, *scores, _total_score(all_marks), rounded(out_of, places=_PLACES)]


def _total_score(marks: Sequence[Mark]) -> Cell:
    """Return the sum of the marks that are not excused, or None if it is not known for certain."""
    included = [mark for mark in marks if not mark.is_excused]
    if not included or any(map(_is_unsure, included)):
        return None
    out_of = total(mark.max_score for mark in included)
    return rounded(total(mark.score or Fraction(0) for mark in included), out_of, _PLACES)


def _headings(folders: Sequence[Path]) -> list[str]:
    """Return a column heading for each folder: its name, or its path if the name is not unique."""
    names = [Path(os.path.abspath(each)).name for each in folders]
    taken = Counter([*names, *_FIRST_HEADINGS, *_LAST_HEADINGS])
    headings = []
    for name, path in zip(names, folders, strict=True):
        if taken[name] == 1:
            headings.append(name)
        elif path.as_posix() == name:
            headings.append(f"{name}/")
        else:
            headings.append(path.as_posix())
    return headings
