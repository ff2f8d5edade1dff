"""Writes marks into a copy of the gradebook. `concerns.py` says which marks may go in."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from grader.classroom.columns import Targets
from grader.classroom.marks import Mark, MarkKey, Notice, Student
from grader.classroom.roster import Roster
from grader.lms.gradebooks import Column, Gradebook, Row
from grader.lms.systems import system_named
from grader.lms.tables import Line, inert, parse_number
from grader.points import rounded

_AWAITING = ("", "-", "needs grading", "needs marking", "in progress", "ready to post")
"""What an LMS puts in a cell that awaits a mark. Any other text is an excusal, or the teacher's."""
_EXCUSED = ("ex", "excused", "exempt", "exempted")


@dataclass(frozen=True)
class KnownCell:
    """The numbers that a run has put in a cell or replaced there. Any other is the teacher's."""

    column: str
    row_id: str
    values: tuple[Fraction, ...]


@dataclass
class Filled:
    name: str
    data: bytes = b""
    only_ours: bytes | None = None
    """The same without the rows that got no mark, if the LMS needs that."""
    marks: set[MarkKey] = field(default_factory=set)
    """The marks that are in it."""
    without_column: set[str] = field(default_factory=set)
    """The exercises that have no column."""
    summary: list[str] = field(default_factory=list)
    """What went into each column."""
    notices: list[Notice] = field(default_factory=list)
    cells: list[KnownCell] = field(default_factory=list)


def is_excusal(cell: str) -> bool:
    return cell.casefold() in _EXCUSED


def is_protected(cell: str, awaiting: Iterable[str]) -> bool:
    """`awaiting` are further words for a cell that awaits a mark."""
    word = re.sub(r"\s*\([\d.,]*\)$", "", cell[:200]).casefold()
    return parse_number(cell) is None and word not in (*_AWAITING, *map(str.casefold, awaiting))


class Filler:
    def __init__(
        self,
        book: Gradebook,
        known: Iterable[KnownCell],
        extras: Collection[str],
        zero_missing: bool,
        awaiting: Collection[str],
    ) -> None:
        """`extras` are exercises that only a few handed in. They replace no mark."""
        self._book, self._extras = book, extras
        self._zero_missing, self._awaiting = zero_missing, awaiting
        self._known = {(each.column, each.row_id): set(each.values) for each in known}
        self._filled = Filled(book.table.path.name)
        self._changes: dict[Line, dict[int, str]] = {}

    def fill(self, targets: Targets, roster: Roster, marks: Sequence[Mark]) -> Filled:
        book, filled = self._book, self._filled
        by_key = {mark.key: mark for mark in marks}
        for column, ids in targets.items():
            self._fill_column(column, ids, roster, by_key)
        placed = {id for ids in targets.values() for id in ids}
        filled.without_column = {mark.exercise for mark in marks} - placed
        for id in sorted(filled.without_column):
            advice = "has no column, so its marks are not in the gradebook. Use -e and --column."
            filled.notices.append(Notice("gradebook", f"{id} {advice}"))
        system, rows = system_named(book.system), {roster.rows[id] for id, _ in filled.marks}
        filled.data = system.upload(book, targets, self._changes)
        filled.only_ours = system.upload_of_rows(book, targets, rows, self._changes)
        filled.cells = [KnownCell(*key, tuple(sorted(own))) for key, own in self._known.items()]
        return filled

    def _fill_column(
        self, column: Column, ids: Sequence[str], roster: Roster, marks: Mapping[MarkKey, Mark]
    ) -> None:
        book, filled, count, style = self._book, self._filled, 0, _style(self._book, column)
        if book.is_added(column):
            self._changes.setdefault(book.table.header, {})[column.index] = inert(column.title)
            for line in book.table.lines:
                self._changes.setdefault(line, {})[column.index] = ""
        for student_id, row in roster.rows.items():
            own = [marks[student_id, id] for id in ids if (student_id, id) in marks]
            if len(own) < len(ids):
                self._tell_of_gap(column, ids, own)
            elif value := self._value_for(row, column, own):
                count += 1
                filled.marks.update(mark.key for mark in own)
                if parse_number(row.line[column.index]) != parse_number(value):
                    self._changes.setdefault(row.line, {})[column.index] = _written(value, style)
        if not (column.maximum or book.is_added(column)):
            unscaled = f'"{column.title}" states no maximum, so it got the points as they are.'
            filled.notices.append(Notice("gradebook", unscaled))
        title = f'"{column.title}", a new column' if book.is_added(column) else f'"{column.title}"'
        scale = f"out of {rounded(column.maximum)}" if column.maximum else "not scaled"
        filled.summary.append(
            f"{title}: {' + '.join(ids)}, {scale}, for {count} of {len(book.rows)}"
        )

    def _tell_of_gap(self, column: Column, ids: Sequence[str], marks: Sequence[Mark]) -> None:
        """Whoever skips an exercise that few handed in has no mark for it, and so no total."""
        if any(not mark.is_missing for mark in marks):
            lacking = min(set(ids) - {mark.exercise for mark in marks})
            self._tell(
                marks[0].student,
                f'"{column.title}" was left alone: it includes {lacking}, which only a few handed '
                "in. To count that for everyone, name it with -e.",
            )

    def _value_for(self, row: Row, column: Column, marks: Sequence[Mark]) -> str | None:
        """What the cell is to hold. None leaves it alone."""
        cell, student = row.line[column.index], marks[0].student
        before, has_text = parse_number(cell), is_protected(cell, self._awaiting)
        is_extra = all(mark.exercise in self._extras for mark in marks)
        key = (self._book.heading(column), row.id)
        is_ours = before in self._known.get(key, ())
        takes_zero = self._zero_missing and (before is None or is_ours) and not is_extra
        is_missing = all(mark.is_missing for mark in marks)
        value = None if is_missing and not takes_zero else _value(marks, column)
        if has_text and not is_missing:
            self._tell(student, f'"{column.title}" holds "{cell}", which was kept.')
        if value is None and is_ours:
            stale = f'"{column.title}" still holds {cell} from an earlier run, and there is no mark'
            self._tell(student, f"{stale} for it now. Clear it in the gradebook, or override it.")
        if has_text or value is None:
            return None
        number = Fraction(value)
        if before not in (None, number):
            if fix := _why_keep(before, number, self._known.get(key, set()), marks, is_extra):
                kept = f'"{column.title}" holds "{cell}", which was kept in place of {value}.'
                self._tell(student, f"{kept} {fix}")
                return None
            self._tell(student, f'"{column.title}" held {cell}, which was replaced by {value}.')
        self._known.setdefault(key, set()).update({number} if before is None else {number, before})
        return value

    def _tell(self, student: Student, message: str) -> None:
        self._filled.notices.append(Notice("gradebook", message, student))


def _why_keep(
    cell: Fraction | None,
    ours: Fraction,
    known: Collection[Fraction],
    marks: Sequence[Mark],
    is_extra: bool,
) -> str:
    """Why a number in the gradebook should stand in place of ours, if it should."""
    if cell in known or (ours not in known and any(mark.override is not None for mark in marks)):
        return ""
    if known:
        return "It was changed after an earlier run. To replace it, clear it or give an override."
    if is_extra:
        return f"Few handed in {marks[0].exercise}: name it with -e to replace marks."
    return ""


def _value(marks: Sequence[Mark], column: Column) -> str | None:
    total = out_of = Fraction(0)
    for mark in marks:
        if mark.score is None or mark.held:
            return None
        total, out_of = total + mark.score, out_of + mark.max_score
    return scaled(total, out_of, column)


def scaled(total: Fraction, out_of: Fraction, column: Column) -> str:
    maximum = column.maximum or out_of
    return str(rounded(total * maximum / out_of, maximum, places=2))


def _style(book: Gradebook, column: Column) -> str:
    """How the file would write the number one: `1`, `1.00`, `1,0`."""
    samples = [column.sample, *(each.sample for each in book.columns)]
    samples += (row.line[each.index] for each in book.columns for row in book.rows[:500])
    decimal = next(filter(None, (re.fullmatch(r"\d+([.,])\d+", each) for each in samples)), None)
    mark = decimal[1] if decimal else "," if book.table.separator == ";" else "."
    return f"{mark}00" if re.search(r"[.,]\d\d$", column.sample) else mark


def _written(value: str, style: str) -> str:
    return (f"{float(value):.2f}" if len(style) > 1 else value).replace(".", style[0])
