"""The lists that a teacher keeps: extensions, overrides, matches and adjustments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

from grader import writing
from grader.classroom.decisions.rules import DATE_ADVICE
from grader.course.catalogue import Course
from grader.errors import UsageError, nearest
from grader.lms.tables import MAX_BYTES, Line, Table
from grader.times import time_or_none

T = TypeVar("T")
Cells = Mapping[str, str]
"""By their headings."""

EXTENSIONS, OVERRIDES, MATCHES = "extensions.csv", "overrides.csv", "matches.csv"
ADJUSTMENTS = "adjustments.csv"
HEADINGS = {
    EXTENSIONS: ("student_id", "exercise", "until"),
    OVERRIDES: ("student_id", "exercise", "score", "reason"),
    MATCHES: ("student_id", "gradebook_id"),
    ADJUSTMENTS: ("student_id", "exercise", "criterion", "points", "comment"),
}
_OPTIONAL = ("exercise", "criterion")


@dataclass(frozen=True)
class ListRow:
    place: str
    """The file and line."""
    cells: Cells
    separator: str

    def __getitem__(self, heading: str) -> str:
        return self.cells[heading]


@dataclass(frozen=True)
class Decision(Generic[T]):
    row: ListRow
    student: str
    exercise: str
    """Empty for all."""
    value: T

    @property
    def place(self) -> str:
        return self.row.place


@dataclass(frozen=True)
class Span:
    """An extension's length. Days keep the time of day when the clocks change; hours do not."""

    days: int = 0
    minutes: int = 0

    def after(self, due: datetime) -> datetime:
        day = (due + timedelta(days=self.days)).astimezone(timezone.utc)
        return (day + timedelta(minutes=self.minutes)).astimezone(due.tzinfo)


class Conflict(UsageError):
    """Two rows contradict each other, or one that was to be changed is no longer as it was seen."""


@dataclass(frozen=True)
class Lists:
    folder: Path
    pending: Mapping[str, bytes] = field(default_factory=dict)
    """What stands in for some of the files, so that a change can be tried before it is saved."""

    def rows(self, name: str) -> Iterator[ListRow]:
        table = self._table(name)
        columns, path = _columns(table), str(table.path)
        for line in table.lines:
            if not (cells := _cells(line, columns))["student_id"]:
                table.fail(line, "this row has no student_id. Copy it from grades.csv.")
            yield ListRow(f"{path}:{line.number}", cells, table.separator)

    def with_change(self, name: str, old: Cells | None, new: Cells | None) -> "Lists":
        """With one row added, changed or removed, and any column that it needs. The rest stays."""
        columns = _columns(table := self._table(name))
        line = old and next((each for each in table.lines if _cells(each, columns) == old), None)
        if old and not line:
            raise Conflict(f"That row of {name} has been changed elsewhere meanwhile.")
        for heading in (each for each in new or () if new and new[each] and columns[each] is None):
            width = max(len(each.raw) for each in (table.header, *table.lines))
            wider = table.with_row(table.header, {width: heading})
            return replace(self, pending={name: wider}).with_change(name, old, new)
        cells = (
            {n: new[heading] for heading, n in columns.items() if n is not None} if new else None
        )
        return replace(self, pending={name: table.with_row(line or None, cells)})

    def _table(self, name: str) -> Table:
        path = self.folder / name
        data = self.pending.get(name) or writing.read(path) if _is_small(path) else None
        if data is None and path.exists():
            return Table(path, None, HEADINGS[name])  # It says why the file cannot be read.
        table = _parsed(path, data or b"")
        return table if table.header.raw else _parsed(path, empty(name))


def _is_small(path: Path) -> bool:
    return not path.is_file() or path.stat().st_size <= MAX_BYTES


@lru_cache(maxsize=8)
def _parsed(path: Path, data: bytes) -> Table:
    return Table(path, data, HEADINGS[path.name])


def extensions(folder: Lists, course: Course) -> list[Decision[datetime | Span]]:
    entries: list[Decision[datetime | Span]] = []
    for row in folder.rows(EXTENSIONS):
        until = _span(row["until"]) or time_or_none(row["until"])
        if until is None:
            raise UsageError(
                f'{row.place}: "{row["until"]}" cannot be read as a date. '
                f'{DATE_ADVICE} Or write a length, as in "2 days".'
            )
        entries.append(Decision(row, row["student_id"], exercise_of(row, course), until))
    return entries


def _span(text: str) -> Span | None:
    if not (found := re.fullmatch(r"\+? ?(\d{1,4}) ?(week|day|hour|minute)s?", text.lower())):
        return None
    days, minutes = {"week": (7, 0), "day": (1, 0), "hour": (0, 60), "minute": (0, 1)}[found[2]]
    return Span(int(found[1]) * days, int(found[1]) * minutes)


def matches(folder: Path) -> list[Decision[str]]:
    found = Lists(folder).rows(MATCHES)
    return [Decision(row, row["student_id"], "", row["gradebook_id"]) for row in found]


def exercise_of(row: ListRow, course: Course) -> str:
    if (word := row["exercise"]) in ("", *course.ids):
        return word
    try:
        return course.find(word.replace(" ", "-"))
    except UsageError as error:
        raise UsageError(f"{row.place}: {error}") from None


def empty(name: str) -> bytes:
    return f"{','.join(HEADINGS[name])}\n".encode()


def _cells(line: Line, columns: Mapping[str, int | None]) -> dict[str, str]:
    cells, count = line.cells, len(line.cells)
    return {name: "" if n is None or n >= count else cells[n] for name, n in columns.items()}


def _columns(table: Table) -> dict[str, int | None]:
    headings = HEADINGS[table.path.name]
    columns = {heading: table.column(heading) for heading in headings}
    _check_header(table, columns, headings)
    return columns


def _check_header(table: Table, columns: Mapping[str, int | None], headings: Sequence[str]) -> None:
    given = [cell.lower() for cell in table.header.cells if cell]
    for heading, index in columns.items():
        # Without an "exercise" column, rows are for all. A misspelt one must not mean that.
        if index is None and (heading not in _OPTIONAL or nearest(heading, given)):
            table.fail(
                table.header,
                f'there is no column "{heading}". The first row must be: {",".join(headings)}',
            )
        if given.count(heading) > 1:
            table.fail(table.header, f'there are two columns "{heading}". Keep only one.')
