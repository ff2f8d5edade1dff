"""`grades.xlsx`: a row per student, a sheet of checks per exercise, and what needs attention."""

import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from fractions import Fraction
from typing import Any

import xlsxwriter

from grader.classroom.concerns import TOPICS
from grader.classroom.marks import ClassMarks, Mark
from grader.lms.csv_writing import Cell
from grader.points import rounded, signed, total
from grader.reports.wording import safe
from grader.results import Result

_DETAIL = ("Score", "Raw score", "Late penalty", "Status", "Mistake", "Note")
_BY_HAND = ("Group", "By hand", "Comments")


def render(outcome: ClassMarks) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same marks, the same bytes.
        blanks = outcome.blanks.values()
        out_of = total(map(outcome.max_score, outcome.blanks))
        headings = [f"{id} (of {rounded(outcome.max_score(id))})" for id in outcome.blanks]
        rows = (_totals(marks, outcome, out_of) for marks in outcome.by_student().values())
        _sheet(book, "Grades", [*headings, f"Total (of {rounded(out_of)})", "Raw total"], rows)
        for blank in blanks:
            checks = [f"{check.name} (of {rounded(check.max_score)})" for check in blank.checks]
            questions = [f"Question {each.id}" for each in blank.questions]
            criteria = [
                f"{e.name} (of {rounded(e.out_of)})" for e in outcome.criteria[blank.exercise]
            ]
            marks = (mark for mark in outcome.marks if mark.exercise == blank.exercise)
            rows = (_detail(mark, blank) for mark in marks)
            _sheet(
                book,
                _sheet_name(book, blank.exercise),
                [*_DETAIL, *checks, *questions, *_BY_HAND, *criteria],
                rows,
            )
        notes: list[list[Cell]] = [
            [
                *((n.student.id, n.student.name) if n.student else ("", "")),
                n.exercise,
                TOPICS[topic],
                n.text,
            ]
            for topic, notices in outcome.by_topic().items()
            for n in notices
        ]
        _sheet(book, "Attention", ["Exercise", "Topic", "What happened"], notes)
    return buffer.getvalue()


def _number(points: Fraction | None, out_of: Fraction) -> Cell:
    return None if points is None else rounded(points, out_of)


def _totals(marks: Sequence[Mark], outcome: ClassMarks, out_of: Fraction) -> list[Cell]:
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


def _detail(mark: Mark, blank: Result) -> list[Cell]:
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
        signed(mark.hand.points),
        "\n".join(mark.hand.comments),
        *(_number(each.points, each.out_of) for each in mark.hand.criteria),
    ]


def _sheet_name(book: Any, id: str) -> str:
    name = re.sub(r"[\[\]:*?/\\']", "_", safe(id))
    taken = {"attention", "history", *(each.lower() for each in book.sheetnames)}
    return name if len(name) <= 31 and name.lower() not in taken else f"{name[:25]}~{len(taken)}"


def _sheet(book: Any, name: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    sheet = book.add_worksheet(name)
    headings = ["Student id", "Name", *headings]
    style = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
    for column, heading in enumerate(headings):
        sheet.write_string(0, column, _text(heading), style)
    widths = [13] * len(headings)
    number = 0
    for number, row in enumerate(rows, start=1):
        for column, value in enumerate(row):
            if isinstance(value, str) and value:  # `write` would make a formula or link of some.
                sheet.write_string(number, column, _text(value))
                widths[column] = max(widths[column], min(len(value) + 2, 80))
            elif isinstance(value, (int, float)):
                sheet.write_number(number, column, value)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, number, len(headings) - 1)


def _text(text: str) -> str:
    """XlsxWriter takes text between `<r>` and `</r>` for XML, and writes it unescaped."""
    text = safe(text)[:32_000]
    return f"{text} " if text.startswith("<r>") else text
