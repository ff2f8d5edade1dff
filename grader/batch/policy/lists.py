"""The three lists that a teacher keeps: extensions, overrides and matches."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from typing import Generic, TypeVar

from grader.batch.policy.rules import DATE_ADVICE
from grader.batch.tables import Line, Table, parse_number
from grader.course.catalogue import Course
from grader.errors import UsageError, nearest
from grader.results import rounded
from grader.times import parse_time

T = TypeVar("T")

EXTENSIONS, OVERRIDES, MATCHES = "extensions.csv", "overrides.csv", "matches.csv"
HEADINGS = {
    EXTENSIONS: ("student_id", "exercise", "until"),
    OVERRIDES: ("student_id", "exercise", "score", "reason"),
    MATCHES: ("student_id", "gradebook_id"),
}


@dataclass(frozen=True)
class Entry(Generic[T]):
    place: str
    """The file and line."""
    student: str
    exercise: str
    """Empty for all."""
    value: T


def extensions(folder: Path, course: Course) -> list[Entry[datetime | timedelta]]:
    entries: list[Entry[datetime | timedelta]] = []
    for place, row in _rows(folder / EXTENSIONS):
        until: datetime | timedelta
        if span := re.fullmatch(r"\+?(\d{1,4}) ?(day|hour)s?", row["until"].lower()):
            until = timedelta(**{f"{span[2]}s": int(span[1])})
        else:
            try:
                until = parse_time(row["until"])
            except ValueError:
                raise UsageError(
                    f'{place}: "{row["until"]}" cannot be read as a date. '
                    f'{DATE_ADVICE} Or write a length, as in "2 days".'
                ) from None
        entries.append(Entry(place, row["student_id"], _exercise(place, row, course), until))
    return entries


def overrides(
    folder: Path, course: Course, points: Mapping[str, Fraction]
) -> list[Entry[tuple[Fraction, str]]]:
    """`points` has the maximum of each exercise that is graded."""
    entries = []
    for place, row in _rows(folder / OVERRIDES):
        id = _exercise(place, row, course)
        if not id and len(points) > 1:
            raise UsageError(f"{place}: say which exercise this is for: {', '.join(points)}.")
        id = id or min(points)
        score = parse_number(row["score"])
        if score is None or score < 0:
            raise UsageError(
                f'{place}: the score must be a number from 0 up, such as 8.5, not "{row["score"]}".'
            )
        if not row["reason"]:
            raise UsageError(f"{place}: an override needs a reason. Write one in its last cell.")
        if score > points.get(id, score):
            raise UsageError(
                f"{place}: {row['score']} is more than the {rounded(points[id])} points of {id}. "
                "Give the exercise's points: they are scaled to the gradebook afterwards."
            )
        entries.append(Entry(place, row["student_id"], id, (score, row["reason"])))
    return entries


def matches(folder: Path) -> list[Entry[str]]:
    rows = _rows(folder / MATCHES)
    return [Entry(place, row["student_id"], "", row["gradebook_id"]) for place, row in rows]


def _exercise(place: str, row: Mapping[str, str], course: Course) -> str:
    try:
        return row["exercise"] and course.find(row["exercise"].replace(" ", "-"))
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    if not path.exists():
        return
    table, headings = Table(path), HEADINGS[path.name]
    if not table.header.raw:
        return
    columns = {heading: table.column(heading) for heading in headings}
    _check_header(table, columns, headings)
    for line in table.lines:
        if not line[columns["student_id"]]:
            table.fail(line, "this row has no student_id. Copy it from grades.csv.")
        yield _place(table, line), {heading: line[index] for heading, index in columns.items()}


def _check_header(table: Table, columns: Mapping[str, int | None], headings: Sequence[str]) -> None:
    given = [cell.lower() for cell in table.header.cells if cell]
    for heading, index in columns.items():
        # Without an "exercise" column, rows are for all. A misspelt one must not mean that.
        if index is None and (heading != "exercise" or nearest(heading, given)):
            table.fail(
                table.header,
                f'there is no column "{heading}". The first row must be: {",".join(headings)}',
            )
        if given.count(heading) > 1:
            table.fail(table.header, f'there are two columns "{heading}". Keep only one.')


def _place(table: Table, line: Line) -> str:
    return f"{table.path}:{line.number}"
