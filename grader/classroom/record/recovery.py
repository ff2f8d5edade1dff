"""Rebuilds a marks folder's records from its output files, if its database is lost or too old."""

import contextlib
import html
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path

from grader import writing
from grader.classroom.by_hand import ByHand, Criterion, Remark
from grader.classroom.gradebook.cells import KnownCell, scaled
from grader.classroom.gradebook.columns import FilledColumn
from grader.classroom.marks import EXCUSED, OVERRIDE_PREFIX, Change, Mark, Student, score_only
from grader.classroom.needs_attention import Concern
from grader.classroom.outputs import folder
from grader.classroom.record.assignment import Assignment, KnownExercise
from grader.classroom.record.backup import MarkOrigin
from grader.errors import UsageError
from grader.lms import plain
from grader.lms.downloads import Sender
from grader.lms.gradebooks import Column, Gradebook
from grader.lms.reading import read_gradebook
from grader.lms.systems import FOR_DOWNLOADS
from grader.lms.tables import Table, parse_number, unescape_formula
from grader.points import total
from grader.results import Obstacle
from grader.times import time_or_none

_OBSTACLES: dict[str, Obstacle | None] = {
    "graded": None,
    EXCUSED: "missing",
    "missing": "missing",
    "not_started": "not-started",
    "load_error": "syntax",
    "unreadable": "unopened",  # grades.csv does not say whose fault it was.
    "grader_error": "grader-failed",
}
"""The obstacle to assume for each status in grades.csv, if backup.json does not have it."""
_NEEDED = ("student_id", "name", "exercise", "score", "max_score", "status", "raw_score")
_ZERO = Fraction(0)


def recover_marks(out: Path, origins: Sequence[MarkOrigin]) -> list[Mark]:
    """Rebuild the last run's marks from grades.csv.

    `origins`, from backup.json, say whose each mark is and which work it is for. If a mark is not
    among them, its student is assumed to have handed the work in alone.
    """
    known = {(each.student.id, each.exercise): each for each in origins}
    rows = _read_rows(out / folder.GRADES, _NEEDED)
    keys = plain.gradebook_keys({row["student_id"] for row in rows})
    system = _system_of(out)
    marks = []
    for row in rows:
        id, name, exercise = row["student_id"], row["name"], row["exercise"]
        maximum = parse_number(row["max_score"])
        if not (id and maximum and row["status"] in _OBSTACLES):
            continue
        origin = known.get((id, exercise))
        if origin is None:
            student, sender = Student(id, name, system), Sender(id, name, system, keys[id])
            origin = MarkOrigin(student, exercise, sender, "", _OBSTACLES[row["status"]])
        marks.append(_mark_from_row(row, origin, maximum))
    return marks


def _mark_from_row(row: Mapping[str, str], origin: MarkOrigin, maximum: Fraction) -> Mark:
    """Rebuild one mark from its row of grades.csv. An older release's file has fewer columns."""
    hand_points = parse_number(row.get("hand_points", "")) or _ZERO
    hand_max = parse_number(row.get("hand_max", "")) or _ZERO
    result = score_only(
        origin.exercise,
        parse_number(row["raw_score"]),
        maximum - hand_max,
        origin.obstacle,
        row.get("file", ""),
        row.get("mistake", ""),
    )
    mark = Mark(
        origin.student,
        result,
        origin.sender,
        work=origin.work,
        time=time_or_none(row.get("submitted", "")),
        late={"yes": True, "no": False}.get(row.get("late", "")),
        penalty=parse_number(row.get("late_penalty", "")) or _ZERO,
        concerns=(Concern("outdated-mark", ""),) if row.get("held") else (),
        is_excused=row["status"] == EXCUSED,
        group=row.get("group", ""),
    )
    is_overridden = row.get("note", "").startswith(OVERRIDE_PREFIX)
    return with_totals(mark, parse_number(row["score"]), hand_points, hand_max, is_overridden)


def with_totals(
    mark: Mark, score: Fraction | None, hand_points: Fraction, hand_max: Fraction, is_override: bool
) -> Mark:
    """Return the mark with points by hand and an override or late penalty that give `score`.

    This rebuilds an old mark for which only the sum of the points by hand (`hand_points` out of
    `hand_max`) is known, and not the points for each criterion, such as style.
    """
    is_above = score is not None and score + mark.penalty > mark.result.max_score + hand_max
    criteria = (Criterion("By hand", hand_max, _ZERO),) if hand_max else ()
    remarks = (Remark(hand_points, ""),) if hand_points else ()
    mark = replace(mark, hand=ByHand(criteria, remarks, is_above))
    if is_override:
        return replace(mark, override=score)
    if score is None or mark.earned is None:
        return mark
    return replace(mark, penalty=mark.earned - score)  # The penalty absorbs any rounding error.


def recover_changes(out: Path) -> list[Change]:
    """Return the changes that changes.csv lists."""
    names = [field.name for field in fields(Change)]
    return [
        Change(*(row[name] for name in names)) for row in _read_rows(out / folder.CHANGES, names)
    ]


def recover_assignment(out: Path, marks: Sequence[Mark]) -> Assignment:
    """Rebuild which exercises and gradebook columns a marks folder is for.

    They are worked out from its marks, its class.html and the filled gradebooks in `upload/`.
    """
    page = (writing.read(out / folder.CLASS_PAGE) or b"").decode(errors="replace")
    headings = [html.unescape(each) for each in re.findall(r'"exercise">\s*<h2>(.*?)</h2>', page)]
    counts = Counter(mark.exercise for mark in marks if mark.has_work)
    highest_count = max(counts.values(), default=0)
    maximums = {mark.exercise: mark.result.max_score for mark in marks}
    exercises = []
    for id, maximum in maximums.items():
        prefix = f"{id}: "
        title = next((each[len(prefix) :] for each in headings if each.startswith(prefix)), "")
        is_assigned = counts[id] * 2 >= highest_count
        exercises.append(KnownExercise(id, title, maximum, is_assigned))
    assigned = tuple(each.id for each in exercises if each.is_assigned)
    totals = (
        FilledColumn(book.heading(column), column.title, assigned)
        for book in _uploads(out)
        for column in book.columns
        if _holds_total(book, column, marks, assigned)
    )
    return Assignment(tuple(exercises), columns=tuple(totals))


def recover_cells(out: Path) -> list[KnownCell]:
    """Return the numbers in the last filled gradebook, assuming that a run wrote all of them."""
    return [
        KnownCell(book.heading(column), row.id, (number,))
        for book in _uploads(out)
        for column in book.columns
        for row in book.rows
        if (number := parse_number(row.line[column.index])) is not None
    ]


def _system_of(out: Path) -> str:
    """Return the name of the LMS whose zip of reports the last run wrote, or "" if none."""
    with_zips = (each for each in FOR_DOWNLOADS if each.feedback_zip)
    found = (each for each in with_zips if os.path.exists(out / folder.UPLOAD / each.feedback_zip))
    return next((each.name for each in found), "")


def _uploads(out: Path) -> list[Gradebook]:
    """Return the filled gradebooks in the marks folder's `upload/`."""
    books = []
    for path in (out / folder.UPLOAD).glob("*"):
        with contextlib.suppress(UsageError):
            books.append(read_gradebook(path))
    return books


def _holds_total(
    book: Gradebook, column: Column, marks: Sequence[Mark], ids: tuple[str, ...]
) -> bool:
    """Return whether a gradebook column holds each student's total for the exercises in `ids`.

    Return False if its numbers also match the scores of just one of those exercises.
    """
    numbers = Counter(parse_number(row.line[column.index]) for row in book.rows)
    candidates = [ids, *((id,) for id in ids)]
    matching = [each for each in candidates if _expected_cells(marks, each, column) <= numbers]
    return matching == [ids]


def _expected_cells(
    marks: Sequence[Mark], ids: Sequence[str], column: Column
) -> Counter[Fraction | None]:
    """Count the numbers that the students' totals for these exercises would put in a column."""
    students: dict[Student, list[Mark]] = {}
    for mark in marks:
        if mark.exercise in ids:
            students.setdefault(mark.student, []).append(mark)
    return Counter(
        Fraction(scaled(total(m.score or _ZERO for m in own), out_of, column))
        for own in students.values()
        if any(each.has_work for each in own) and (out_of := total(m.max_score for m in own))
    )


def _read_rows(path: Path, needed: Sequence[str]) -> list[dict[str, str]]:
    """Return the rows of a CSV file, or no rows if it is unreadable or lacks a needed column."""
    try:
        table = Table(path, None, needed)
    except UsageError:
        return []
    if not set(needed) <= set(table.header.cells):
        return []
    headings = table.header.cells
    return [
        {name: unescape_formula(line[n]) for n, name in enumerate(headings)} for line in table.lines
    ]
