"""Works a folder's history out from its outputs, where the store has none.

That is so for a store in format 1, and for one that has been lost.
"""

import contextlib
import html
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path

from grader import writing
from grader.classroom.columns import Placement
from grader.classroom.concerns import Concern
from grader.classroom.filling import KnownCell, scaled
from grader.classroom.gradebooks.reading import read_gradebook
from grader.classroom.marks import EXCUSED, Change
from grader.classroom.outputs import folder
from grader.classroom.record.assignment import Assignment, KnownExercise
from grader.classroom.record.marks import PastMark
from grader.errors import UsageError
from grader.lms import moodle, plain
from grader.lms.downloads import Student
from grader.lms.gradebooks import Column
from grader.lms.tables import Table, as_written, parse_number
from grader.points import total
from grader.results import Obstacle
from grader.times import time_or_none

_OBSTACLES: dict[str, Obstacle | None] = {
    "graded": None,
    EXCUSED: "missing",
    "missing": "missing",
    "not_started": "not-started",
    "load_error": "syntax",
    "unreadable": "unopened",  # Whose fault it was is not written down.
    "grader_error": "grader-failed",
}
_NEEDED = ("student_id", "name", "exercise", "score", "max_score", "status", "raw_score")


def marks_in(out: Path) -> list[PastMark]:
    rows = _rows(out / folder.GRADES, _NEEDED)
    is_moodle = os.path.exists(out / folder.UPLOAD / folder.MOODLE_FEEDBACK)
    keys = plain.keys_of({row["student_id"] for row in rows})
    marks = []
    for row in rows:
        id, maximum = row["student_id"], parse_number(row["max_score"])
        if not (id and maximum and row["status"] in _OBSTACLES):
            continue
        student = Student(id, row["name"], moodle.SYSTEM if is_moodle else "", keys[id])
        mark = PastMark(
            student,
            student,
            row["exercise"],
            maximum,
            parse_number(row["score"]),
            parse_number(row["raw_score"]),
            _OBSTACLES[row["status"]],
            penalty=parse_number(row.get("late_penalty", "")) or Fraction(0),
            is_overridden=row.get("note", "").startswith("Override:"),
            is_excused=row["status"] == EXCUSED,
            held=Concern("outdated-mark", "") if row.get("held") else None,
            time=time_or_none(row.get("submitted", "")),
            late={"yes": True, "no": False}.get(row.get("late", "")),
            file=row.get("file", ""),
            mistake=row.get("mistake", ""),
            group=row.get("group", ""),
            hand_points=parse_number(row.get("hand_points", "")) or Fraction(0),
            hand_max=parse_number(row.get("hand_max", "")) or Fraction(0),
        )
        marks.append(mark)
    return marks


def assignment_in(out: Path, marks: list[PastMark]) -> Assignment:
    page = (writing.read(out / folder.PAGE) or b"").decode(errors="replace")
    headings = [html.unescape(each) for each in re.findall(r'"exercise">\s*<h2>(.*?)</h2>', page)]
    counts = {mark.exercise: 0 for mark in marks}
    for mark in marks:
        counts[mark.exercise] += mark.has_work
    exercises = []
    for id, maximum in {mark.exercise: mark.raw_max for mark in marks}.items():
        title = next((each[len(id) + 2 :] for each in headings if each.startswith(f"{id}: ")), "")
        known = KnownExercise(id, title, maximum)
        exercises.append(replace(known, is_assigned=counts[id] * 2 > max(counts.values()) - 1))
    return Assignment(tuple(exercises))


def filled_in(
    out: Path, assignment: Assignment, marks: Sequence[PastMark]
) -> tuple[list[Placement], list[KnownCell]]:
    """From the last upload: the columns that plainly hold a total, and the numbers in each cell."""
    totals, cells = list[Placement](), list[KnownCell]()
    ids = tuple(each.id for each in assignment.exercises if each.is_assigned)
    for path in (out / folder.UPLOAD).glob("*"):
        with contextlib.suppress(UsageError):
            book = read_gradebook(path)
            for column in book.columns:
                found = {each.id: parse_number(each.line[column.index]) for each in book.people}
                heading = book.heading(column)
                cells += (KnownCell(heading, id, (n,)) for id, n in found.items() if n is not None)
                numbers = Counter(found.values())
                fits = [own for own in (ids, *zip(ids)) if _cells(marks, own, column) <= numbers]
                if fits == [ids]:
                    totals.append(Placement(heading, column.title, ids))
    return totals, cells


def _cells(
    marks: Sequence[PastMark], ids: Sequence[str], column: Column
) -> Counter[Fraction | None]:
    """What the total of these exercises puts in a column."""
    students: dict[str, list[PastMark]] = {}
    for mark in marks:
        if mark.exercise in ids:
            students.setdefault(mark.student.id, []).append(mark)
    return Counter(
        Fraction(scaled(total(m.score or Fraction(0) for m in own), out_of, column))
        for own in students.values()
        if any(each.has_work for each in own) and (out_of := total(m.max_score for m in own))
    )


def changes_in(out: Path) -> list[Change]:
    names = [field.name for field in fields(Change)]
    return [Change(*(row[name] for name in names)) for row in _rows(out / folder.CHANGES, names)]


def _rows(path: Path, needed: Sequence[str]) -> list[dict[str, str]]:
    """Empty unless the file is still a table with those columns."""
    try:
        table = Table(path)
    except UsageError:
        return []
    if not set(needed) <= set(table.header.cells):
        return []
    headings = table.header.cells
    return [{name: as_written(line[n]) for n, name in enumerate(headings)} for line in table.lines]
