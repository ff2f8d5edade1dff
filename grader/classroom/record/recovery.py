"""Works a folder's history out from its outputs, if the store has lost it or never had it."""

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
from grader.classroom.by_hand import ByHand, Criterion, Remark
from grader.classroom.columns import Placement
from grader.classroom.concerns import Concern
from grader.classroom.filling import KnownCell, scaled
from grader.classroom.marks import EXCUSED, Change, Mark, Student, score_only
from grader.classroom.outputs import folder
from grader.classroom.record.assignment import Assignment, KnownExercise
from grader.classroom.record.backup import Origin
from grader.errors import UsageError
from grader.lms import plain
from grader.lms.downloads import Sender
from grader.lms.gradebook_reading import read_gradebook
from grader.lms.gradebooks import Column, Gradebook
from grader.lms.systems import FOR_DOWNLOADS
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
_ZERO = Fraction(0)


def marks_in(out: Path, origins: Sequence[Origin]) -> list[Mark]:
    """Where `origins` lacks a mark, its student is taken to have handed the work in."""
    known = {(each.student.id, each.exercise): each for each in origins}
    rows = _rows(out / folder.GRADES, _NEEDED)
    keys, system = plain.keys_of({row["student_id"] for row in rows}), _system_of(out)
    marks = []
    for row in rows:
        id, maximum = row["student_id"], parse_number(row["max_score"])
        if not (id and maximum and row["status"] in _OBSTACLES):
            continue
        penalty, hand_points, hand_max = (
            parse_number(row.get(name, "")) or _ZERO
            for name in ("late_penalty", "hand_points", "hand_max")
        )
        exercise, name = row["exercise"], row["name"]
        student, sender = Student(id, name, system), Sender(id, name, system, keys[id])
        origin = known.get((id, exercise)) or Origin(
            student, exercise, sender, "", _OBSTACLES[row["status"]]
        )
        raw = parse_number(row["raw_score"]), maximum - hand_max
        mark = Mark(
            origin.student,
            score_only(
                exercise, *raw, origin.obstacle, row.get("file", ""), row.get("mistake", "")
            ),
            origin.sender,
            work=origin.work,
            time=time_or_none(row.get("submitted", "")),
            late={"yes": True, "no": False}.get(row.get("late", "")),
            penalty=penalty,
            concerns=(Concern("outdated-mark", ""),) if row.get("held") else (),
            is_excused=row["status"] == EXCUSED,
            group=row.get("group", ""),
        )
        is_overridden = row.get("note", "").startswith("Override:")
        score = parse_number(row["score"])
        marks.append(with_totals(mark, score, hand_points, hand_max, is_overridden))
    return marks


def with_totals(
    mark: Mark, score: Fraction | None, hand_points: Fraction, hand_max: Fraction, is_override: bool
) -> Mark:
    """Complete a mark of which only these sums are known, so that it has just this score."""
    is_above = score is not None and score + mark.penalty > mark.result.max_score + hand_max
    criteria = (Criterion("By hand", hand_max, _ZERO),) if hand_max else ()
    remarks = (Remark(hand_points, ""),) if hand_points else ()
    mark = replace(mark, hand=ByHand(criteria, remarks, is_above))
    if is_override:
        return replace(mark, override=score)
    if score is None or mark.earned is None:
        return mark
    return replace(mark, penalty=mark.earned - score)  # This takes up any error of rounding.


def changes_in(out: Path) -> list[Change]:
    names = [field.name for field in fields(Change)]
    return [Change(*(row[name] for name in names)) for row in _rows(out / folder.CHANGES, names)]


def assignment_in(out: Path, marks: Sequence[Mark]) -> Assignment:
    page = (writing.read(out / folder.PAGE) or b"").decode(errors="replace")
    headings = [html.unescape(each) for each in re.findall(r'"exercise">\s*<h2>(.*?)</h2>', page)]
    counts = Counter(mark.exercise for mark in marks if mark.has_work)
    most, exercises = max(counts.values(), default=0), []
    for id, maximum in {mark.exercise: mark.result.max_score for mark in marks}.items():
        title = next((each[len(id) + 2 :] for each in headings if each.startswith(f"{id}: ")), "")
        exercises.append(KnownExercise(id, title, maximum, is_assigned=counts[id] * 2 >= most))
    assigned = tuple(each.id for each in exercises if each.is_assigned)
    totals = (
        Placement(book.heading(column), column.title, assigned)
        for book in _uploads(out)
        for column in book.columns
        if _holds_total(book, column, marks, assigned)
    )
    return Assignment(tuple(exercises), columns=tuple(totals))


def cells_in(out: Path) -> list[KnownCell]:
    """The numbers in the last upload, which are taken to be ours."""
    return [
        KnownCell(book.heading(column), row.id, (number,))
        for book in _uploads(out)
        for column in book.columns
        for row in book.rows
        if (number := parse_number(row.line[column.index])) is not None
    ]


def _system_of(out: Path) -> str:
    """The LMS whose zip of reports the last run wrote, if it wrote one."""
    with_zips = (each for each in FOR_DOWNLOADS if each.feedback_zip)
    found = (each for each in with_zips if os.path.exists(out / folder.UPLOAD / each.feedback_zip))
    return next((each.name for each in found), "")


def _uploads(out: Path) -> list[Gradebook]:
    books = []
    for path in (out / folder.UPLOAD).glob("*"):
        with contextlib.suppress(UsageError):
            books.append(read_gradebook(path))
    return books


def _holds_total(
    book: Gradebook, column: Column, marks: Sequence[Mark], ids: tuple[str, ...]
) -> bool:
    """Whether the column's numbers fit the total of several exercises, and no one of them."""
    numbers = Counter(parse_number(row.line[column.index]) for row in book.rows)
    fitting = [own for own in (ids, *zip(ids)) if _cells(marks, own, column) <= numbers]
    return fitting == [ids]


def _cells(marks: Sequence[Mark], ids: Sequence[str], column: Column) -> Counter[Fraction | None]:
    """What the total of these exercises puts in a column."""
    students: dict[Student, list[Mark]] = {}
    for mark in marks:
        if mark.exercise in ids:
            students.setdefault(mark.student, []).append(mark)
    return Counter(
        Fraction(scaled(total(m.score or _ZERO for m in own), out_of, column))
        for own in students.values()
        if any(each.has_work for each in own) and (out_of := total(m.max_score for m in own))
    )


def _rows(path: Path, needed: Sequence[str]) -> list[dict[str, str]]:
    """Empty unless the file is still a table with those columns."""
    try:
        table = Table(path, None, needed)
    except UsageError:
        return []
    if not set(needed) <= set(table.header.cells):
        return []
    headings = table.header.cells
    return [{name: as_written(line[n]) for n, name in enumerate(headings)} for line in table.lines]
