"""Writes marks into a copy of the gradebook."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from grader.batch.gradebooks.columns import Targets
from grader.batch.gradebooks.model import Column, Gradebook, Person
from grader.batch.model import Mark, Notice
from grader.batch.tables import Line, parse_number
from grader.results import rounded
from grader.submissions.downloads.model import Student

# What an LMS puts in a cell that awaits a mark. Any other text is an excusal, or the teacher's.
_AWAITING = re.compile(r"(?i)-?|(needs grading|in progress|ready to post)(\s*\([\d.,]*\))?")


@dataclass
class Filled:
    name: str
    data: bytes = b""
    summary: list[str] = field(default_factory=list)
    """What went into each column."""
    notices: list[Notice] = field(default_factory=list)


def is_protected(cell: str) -> bool:
    return parse_number(cell) is None and not _AWAITING.fullmatch(cell)


def fill(
    book: Gradebook,
    targets: Targets,
    students: Mapping[Person, Student],
    marks: Sequence[Mark],
    extras: Collection[str],
    zero_missing: bool,
) -> Filled:
    """`extras` are exercises that only a few handed in. They replace no mark."""
    filled = Filled(book.table.path.name)
    found = {(mark.student, mark.exercise): mark for mark in marks}
    changes: dict[Line, dict[int, str]] = {}
    for column, ids in targets.items():
        count, style = 0, _style(book, column)
        is_extra = all(id in extras for id in ids)
        for person, student in students.items():
            own, cell = [found[student, id] for id in ids], person.line[column.index]
            is_missing = all(mark.is_missing for mark in own)
            if is_missing and (is_extra or not zero_missing or not _AWAITING.fullmatch(cell)):
                continue
            if (value := _value(own, column)) is None:
                continue
            before = parse_number(cell)
            if is_protected(cell) or (is_extra and before not in (None, parse_number(value))):
                kept = f'"{column.title}" holds "{cell}", which was kept in place of {value}.'
                if not is_protected(cell):
                    kept += f" Few handed in {ids[0]}: name it with -e to replace marks."
                filled.notices.append(Notice("gradebook", kept, student))
                continue
            count += 1
            if before == parse_number(value):
                continue
            changes.setdefault(person.line, {})[column.index] = _written(value, style)
            if before is not None:
                replaced = f'"{column.title}" held {cell}, which was replaced by {value}.'
                filled.notices.append(Notice("gradebook", replaced, student))
        if not column.maximum:
            unscaled = f'"{column.title}" states no maximum, so it got the points as they are.'
            filled.notices.append(Notice("gradebook", unscaled))
        scale = f"out of {rounded(column.maximum)}" if column.maximum else "not scaled"
        filled.summary.append(
            f'"{column.title}": {" + ".join(ids)}, {scale}, for {count} of {len(book.people)}'
        )
    placed = {id for ids in targets.values() for id in ids}
    for id in sorted({mark.exercise for mark in marks} - placed):
        advice = "has no column, so its marks are not in the gradebook. Use -e and --column."
        filled.notices.append(Notice("gradebook", f"{id} {advice}"))
    filled.data = book.table.changed(changes)
    return filled


def _value(marks: Sequence[Mark], column: Column) -> str | None:
    total = out_of = Fraction(0)
    for mark in marks:
        if mark.score is None or (mark.is_undecided and mark.override is None):
            return None
        total, out_of = total + mark.score, out_of + mark.result.max_score
    maximum = column.maximum or out_of
    return str(rounded(total * maximum / out_of, maximum, places=2))


def _style(book: Gradebook, column: Column) -> str:
    """How the file would write the number one: `1`, `1.00`, `1,0`."""
    samples = [column.sample, *(each.sample for each in book.columns)]
    samples += (person.line[each.index] for each in book.columns for person in book.people[:500])
    decimal = next(filter(None, (re.fullmatch(r"\d+([.,])\d+", each) for each in samples)), None)
    mark = decimal[1] if decimal else "," if book.table.separator == ";" else "."
    return f"{mark}00" if re.search(r"[.,]\d\d$", column.sample) else mark


def _written(value: str, style: str) -> str:
    return (f"{float(value):.2f}" if len(style) > 1 else value).replace(".", style[0])
