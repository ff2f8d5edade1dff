"""Renders `grades.xlsx`, with sheets for the totals, each exercise and what needs attention."""

import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from fractions import Fraction
from typing import Any

import xlsxwriter

from grader.classroom.marks import ClassMarks, Mark
from grader.classroom.needs_attention import TOPIC_HEADINGS
from grader.lms.tables import Cell
from grader.points import rounded, rounded_signed, total
from grader.reports.wording import safe
from grader.results import Result

_DETAIL = ("Score", "Raw score", "Late penalty", "Status", "Mistake", "Note")
_BY_HAND = ("Group", "By hand", "Comments")
_MAX_SHEET_NAME_LENGTH = 31
_MAX_CELL_LENGTH = 32_000
_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH = 13, 80


def render(outcome: ClassMarks) -> bytes:
    """Return the contents of grades.xlsx."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        # With a fixed date, the same marks always give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        _add_totals_sheet(book, outcome)
        for blank in outcome.blanks.values():
            _add_exercise_sheet(book, outcome, blank)
        _add_attention_sheet(book, outcome)
    return buffer.getvalue()


def _add_totals_sheet(book: Any, outcome: ClassMarks) -> None:
    out_of = total(map(outcome.max_score, outcome.blanks))
    headings = [f"{id} (of {rounded(outcome.max_score(id))})" for id in outcome.blanks]
    rows = (_totals_row(marks, outcome, out_of) for marks in outcome.by_student().values())
    _add_sheet(book, "Grades", [*headings, f"Total (of {rounded(out_of)})", "Raw total"], rows)


def _add_exercise_sheet(book: Any, outcome: ClassMarks, blank: Result) -> None:
    id = blank.exercise
    checks = [f"{check.name} (of {rounded(check.max_score)})" for check in blank.checks]
    questions = [f"Question {each.id}" for each in blank.questions]
    criteria = [f"{each.name} (of {rounded(each.out_of)})" for each in outcome.criteria[id]]
    headings = [*_DETAIL, *checks, *questions, *_BY_HAND, *criteria]
    rows = (_exercise_row(mark, blank) for mark in outcome.marks if mark.exercise == id)
    _add_sheet(book, _sheet_name(book, id), headings, rows)


def _add_attention_sheet(book: Any, outcome: ClassMarks) -> None:
    rows: list[list[Cell]] = []
    for topic, notices in outcome.by_topic().items():
        for notice in notices:
            id, name = (notice.student.id, notice.student.name) if notice.student else ("", "")
            rows.append([id, name, notice.exercise, TOPIC_HEADINGS[topic], notice.text])
    _add_sheet(book, "Attention", ["Exercise", "Topic", "What happened"], rows)


def _number(points: Fraction | None, out_of: Fraction) -> Cell:
    return None if points is None else rounded(points, out_of)


def _totals_row(marks: Sequence[Mark], outcome: ClassMarks, out_of: Fraction) -> list[Cell]:
    def summed(scores: list[Fraction | None]) -> Cell:
        return None if None in scores else _number(total(filter(None, scores)), out_of)

    scores = {mark.exercise: _number(mark.score, mark.max_score) for mark in marks}
    return [
        marks[0].student.id,
        marks[0].student.name,
        *(scores.get(id) for id in outcome.blanks),
        summed([mark.score for mark in marks]),
        summed([mark.result.score for mark in marks]),
    ]


def _exercise_row(mark: Mark, blank: Result) -> list[Cell]:
    result = mark.result
    has_run = result.status == "graded" and not mark.is_frozen
    ran: list[Cell] = [rounded(each.score) for each in result.checks if has_run]
    return [
        mark.student.id,
        mark.student.name,
        _number(mark.score, mark.max_score),
        *(_number(each, blank.max_score) for each in (result.score, mark.penalty)),
        f"{mark.status}, held back" if mark.held and mark.score is not None else mark.status,
        result.mistakes,
        mark.note,
        *(ran or [""] * len(blank.checks)),
        *([str(reply.outcome) for reply in result.questions] or [""] * len(blank.questions)),
        mark.group,
        rounded_signed(mark.hand.points),
        "\n".join(mark.hand.comments),
        *(_number(each.points, each.out_of) for each in mark.hand.criteria),
    ]


def _sheet_name(book: Any, id: str) -> str:
    """Return a name for an exercise's sheet that Excel allows, and that no other sheet has."""
    name = re.sub(r"[\[\]:*?/\\']", "_", safe(id))
    taken = {"attention", "history", *(each.lower() for each in book.sheetnames)}
    if len(name) <= _MAX_SHEET_NAME_LENGTH and name.lower() not in taken:
        return name
    return f"{name[:25]}~{len(taken)}"


def _add_sheet(
    book: Any, name: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    """Add a sheet. Each row starts with a student's id and name, which `headings` leaves out."""
    sheet = book.add_worksheet(name)
    headings = ["Student id", "Name", *headings]
    style = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
    for column, heading in enumerate(headings):
        sheet.write_string(0, column, _cell_text(heading), style)
    widths = [_MIN_COLUMN_WIDTH] * len(headings)
    number = 0
    for number, row in enumerate(rows, start=1):
        for column, value in enumerate(row):
            if isinstance(value, str) and value:
                # The general `write` would turn some strings into formulas or links.
                sheet.write_string(number, column, _cell_text(value))
                widths[column] = max(widths[column], min(len(value) + 2, _MAX_COLUMN_WIDTH))
            elif isinstance(value, (int, float)):
                sheet.write_number(number, column, value)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, number, len(headings) - 1)


def _cell_text(text: str) -> str:
    """Return text that is safe to write into a cell.

    XlsxWriter treats text between `<r>` and `</r>` as XML, and writes it unescaped. An added space
    prevents that.
    """
    text = safe(text)[:_MAX_CELL_LENGTH]
    return f"{text} " if text.startswith("<r>") else text
