"""Writes marks into a copy of the gradebook. A mark that is in doubt leaves its cell unchanged."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from grader.classroom.gradebook.columns import ColumnTargets
from grader.classroom.marks import Mark, MarkKey, Notice, Student
from grader.classroom.students.roster import Roster
from grader.lms.gradebooks import Column, Gradebook, GradebookRow
from grader.lms.systems import system_named
from grader.lms.tables import Line, escape_formula, parse_number
from grader.points import rounded

_AWAITING = ("", "-", "needs grading", "needs marking", "in progress", "ready to post")
"""The texts that an LMS puts in a cell that is waiting for a mark.

Any other text is an excusal or the teacher's own note, and is never overwritten.
"""
_EXCUSED = ("ex", "excused", "exempt", "exempted")
_MAX_CELL_LENGTH = 200
"""How many characters of a cell are examined, so that a huge cell cannot slow the regex down."""
_MAX_SAMPLE_ROWS = 500


@dataclass(frozen=True)
class KnownCell:
    """The numbers that earlier runs wrote into one gradebook cell, or replaced there.

    If the cell holds any other number, the teacher has changed it.
    """

    column: str
    row_id: str
    values: tuple[Fraction, ...]


@dataclass
class FilledGradebook:
    """A copy of the gradebook with the marks in it, and a record of what was filled."""

    name: str
    data: bytes = b""
    only_ours: bytes | None = None
    """The filled file with only the rows that got a mark, or None if the LMS does not need one."""
    marks: set[MarkKey] = field(default_factory=set)
    """The keys of the marks that went into the file."""
    without_column: set[str] = field(default_factory=set)
    """The ids of the exercises that have no column."""
    summary: list[str] = field(default_factory=list)
    """One line for each column, which tells the teacher what went into it."""
    notices: list[Notice] = field(default_factory=list)
    cells: list[KnownCell] = field(default_factory=list)


@dataclass(frozen=True)
class _NumberStyle:
    """How a gradebook writes its numbers, such as `1.5`, `1,5` or `1.50`."""

    decimal_sign: str
    has_two_decimals: bool

    @classmethod
    def of(cls, book: Gradebook, column: Column) -> "_NumberStyle":
        """Detect the decimal sign and number of decimals from the gradebook's existing numbers."""
        samples = [column.sample, *(each.sample for each in book.columns)]
        for each in book.columns:
            samples += (row.line[each.index] for row in book.rows[:_MAX_SAMPLE_ROWS])
        sign = "," if book.table.separator == ";" else "."
        for sample in samples:
            if decimal := re.fullmatch(r"\d+([.,])\d+", sample):
                sign = decimal[1]
                break
        return cls(sign, bool(re.search(r"[.,]\d\d$", column.sample)))

    def format(self, value: str) -> str:
        if self.has_two_decimals:
            value = f"{float(value):.2f}"
        return value.replace(".", self.decimal_sign)


def is_excusal(cell: str) -> bool:
    return cell.casefold() in _EXCUSED


def is_protected(cell: str, awaiting: Iterable[str]) -> bool:
    """Return whether a gradebook cell holds text that must not be overwritten, such as "excused".

    `awaiting` is the key of that name in policy.yaml: further texts that only mean that a cell is
    waiting for a mark.
    """
    word = re.sub(r"\s*\([\d.,]*\)$", "", cell[:_MAX_CELL_LENGTH]).casefold()
    return parse_number(cell) is None and word not in (*_AWAITING, *map(str.casefold, awaiting))


class GradebookFiller:
    """Fills one gradebook, and collects messages for the teacher on cells it kept or replaced."""

    def __init__(
        self,
        book: Gradebook,
        known: Iterable[KnownCell],
        extras: Collection[str],
        zero_missing: bool,
        awaiting: Collection[str],
    ) -> None:
        """Prepare to fill `book`. If `zero_missing` is true, missing work gets a zero.

        `extras` are the exercises that only a few students handed in. Their marks do not replace a
        number that someone else put into a cell.

        `known` has the numbers that earlier runs wrote or replaced in each cell. `awaiting` has
        further texts, from policy.yaml, that mean that a cell is waiting for a mark.
        """
        self._book = book
        self._extras = extras
        self._zero_missing = zero_missing
        self._awaiting = awaiting
        self._known = {(each.column, each.row_id): set(each.values) for each in known}
        self._filled = FilledGradebook(book.table.path.name)
        self._changes: dict[Line, dict[int, str]] = {}
        """The new text of each changed cell, by its line and its column's index."""

    def fill(
        self, targets: ColumnTargets, roster: Roster, marks: Sequence[Mark]
    ) -> FilledGradebook:
        book, filled = self._book, self._filled
        by_key = {mark.key: mark for mark in marks}
        for column, ids in targets.items():
            self._fill_column(column, ids, roster, by_key)
        placed = {id for ids in targets.values() for id in ids}
        filled.without_column = {mark.exercise for mark in marks} - placed
        for id in sorted(filled.without_column):
            advice = "has no column, so its marks are not in the gradebook. Use -e and --column."
            filled.notices.append(Notice("gradebook", f"{id} {advice}"))
        system = system_named(book.system)
        rows = {roster.rows[id] for id, _ in filled.marks}
        filled.data = system.upload(book, targets, self._changes)
        filled.only_ours = system.upload_with_only_rows(book, targets, rows, self._changes)
        filled.cells = [KnownCell(*key, tuple(sorted(own))) for key, own in self._known.items()]
        return filled

    def _fill_column(
        self, column: Column, ids: Sequence[str], roster: Roster, marks: Mapping[MarkKey, Mark]
    ) -> None:
        book, filled = self._book, self._filled
        style = _NumberStyle.of(book, column)
        count = 0
        if book.is_added(column):
            self._changes.setdefault(book.table.header, {})[column.index] = escape_formula(
                column.title
            )
            for line in book.table.lines:
                self._changes.setdefault(line, {})[column.index] = ""
        for student_id, row in roster.rows.items():
            own = [marks[student_id, id] for id in ids if (student_id, id) in marks]
            if len(own) < len(ids):
                self._report_incomplete_total(column, ids, own)
            elif value := self._value_for(row, column, own):
                count += 1
                filled.marks.update(mark.key for mark in own)
                if parse_number(row.line[column.index]) != parse_number(value):
                    self._changes.setdefault(row.line, {})[column.index] = style.format(value)
        if not (column.maximum or book.is_added(column)):
            unscaled = f'"{column.title}" states no maximum, so it got the points as they are.'
            filled.notices.append(Notice("gradebook", unscaled))
        title = f'"{column.title}", a new column' if book.is_added(column) else f'"{column.title}"'
        scale = f"out of {rounded(column.maximum)}" if column.maximum else "not scaled"
        filled.summary.append(
            f"{title}: {' + '.join(ids)}, {scale}, for {count} of {len(book.rows)}"
        )

    def _report_incomplete_total(
        self, column: Column, ids: Sequence[str], marks: Sequence[Mark]
    ) -> None:
        """Tell the teacher that a student lacks a mark for one exercise in a column's total.

        That happens if they skipped an exercise that only a few handed in. Their cell is left
        unchanged.
        """
        if any(not mark.is_missing for mark in marks):
            lacking = min(set(ids) - {mark.exercise for mark in marks})
            self._add_notice(
                marks[0].student,
                f'"{column.title}" was left alone: it includes {lacking}, which only a few handed '
                "in. To count that for everyone, name it with -e.",
            )

    def _value_for(self, row: GradebookRow, column: Column, marks: Sequence[Mark]) -> str | None:
        """Return the number to write into a student's cell, or None to leave the cell unchanged.

        This also adds a message for the teacher if the cell's contents are kept or replaced. It
        remembers the number, so that a later run knows that Plygrade wrote it.
        """
        cell, student = row.line[column.index], marks[0].student
        before = parse_number(cell)
        has_text = is_protected(cell, self._awaiting)
        is_extra = all(mark.exercise in self._extras for mark in marks)
        key = (self._book.heading(column), row.id)
        is_ours = before in self._known.get(key, ())
        takes_zero = self._zero_missing and (before is None or is_ours) and not is_extra
        is_missing = all(mark.is_missing for mark in marks)
        value = None if is_missing and not takes_zero else _scaled_total(marks, column)
        if has_text and not is_missing:
            self._add_notice(student, f'"{column.title}" holds "{cell}", which was kept.')
        if value is None and is_ours:
            stale = f'"{column.title}" still holds {cell} from an earlier run, and there is no mark'
            self._add_notice(
                student, f"{stale} for it now. Clear it in the gradebook, or override it."
            )
        if has_text or value is None:
            return None
        number = Fraction(value)
        if before not in (None, number):
            if fix := _why_keep(before, number, self._known.get(key, set()), marks, is_extra):
                kept = f'"{column.title}" holds "{cell}", which was kept in place of {value}.'
                self._add_notice(student, f"{kept} {fix}")
                return None
            self._add_notice(
                student, f'"{column.title}" held {cell}, which was replaced by {value}.'
            )
        self._known.setdefault(key, set()).update({number} if before is None else {number, before})
        return value

    def _add_notice(self, student: Student, message: str) -> None:
        self._filled.notices.append(Notice("gradebook", message, student))


def _why_keep(
    cell: Fraction | None,
    new: Fraction,
    known: Collection[Fraction],
    marks: Sequence[Mark],
    is_extra: bool,
) -> str:
    """Return why the number in a cell must not be replaced by `new`, or "" if it may be.

    `known` has the numbers that earlier runs wrote or replaced in this cell.

    `is_extra` says that the column is only for exercises that few students handed in.
    """
    is_new_override = new not in known and any(mark.override is not None for mark in marks)
    if cell in known or is_new_override:
        return ""
    if known:
        return "It was changed after an earlier run. To replace it, clear it or give an override."
    if is_extra:
        return f"Few handed in {marks[0].exercise}: name it with -e to replace marks."
    return ""


def _scaled_total(marks: Sequence[Mark], column: Column) -> str | None:
    """Return the sum of the marks' scores, scaled to the gradebook column's maximum.

    Return None if any mark has no score, or must stay out of the gradebook for now.
    """
    total = out_of = Fraction(0)
    for mark in marks:
        if mark.score is None or mark.held:
            return None
        total += mark.score
        out_of += mark.max_score
    return scaled(total, out_of, column)


def scaled(total: Fraction, out_of: Fraction, column: Column) -> str:
    """Return a score as text, scaled to the column's maximum if the column has one."""
    maximum = column.maximum or out_of
    return str(rounded(total * maximum / out_of, maximum, places=2))
