"""Writes the answer key, as a CSV file and as a page for the teacher to mark from."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.classroom.papers.drawing import Papers
from grader.errors import UsageError
from grader.lms.tables import Cell, Table, as_csv, unescape_formula
from grader.student.lessons import pages

TABLE = "key.csv"
PAGE = "key.html"
_COLUMNS = "student_id", "exercise", "question", "call", "answer", "name"
_TEMPLATE = Path(__file__).with_name("templates") / "key.html"


class KeyRow(NamedTuple):
    """The cells of one row in `key.csv` that say which answer belongs to which question."""

    student_id: str
    exercise: str
    question: str
    answer: str


def as_table(papers: Papers) -> bytes:
    """Return the contents of `key.csv`, which has a row for each question of each student."""
    return as_csv(_COLUMNS, _csv_rows(papers))


def as_page(papers: Papers) -> bytes:
    """Return the contents of `key.html`, which lists the answers in the quizzes' printed order."""
    return pages.render(_TEMPLATE, papers=papers, format_answer=_format_answer).encode()


def read_rows(path: Path, data: bytes | None = None) -> list[KeyRow]:
    """Read the answer key `key.csv`. Return an empty list if it is missing or lacks a column.

    If `data` is given, it is parsed in place of the file's contents.
    """
    try:
        table = Table(path, data, _COLUMNS)
    except UsageError:
        return []
    columns = [table.column(name) for name in KeyRow._fields]
    if None in columns:
        return []
    return [KeyRow(*(unescape_formula(line[index]) for index in columns)) for line in table.lines]


def _csv_rows(papers: Papers) -> Iterator[list[Cell]]:
    for student in sorted(papers, key=lambda each: each.id):
        for number, exercise, question in papers[student]:
            answer = question.answer if type(question.answer) in (int, float) else question.key
            yield [student.id, exercise, number, question.call, answer, student.name]


def _format_answer(answer: object) -> str:
    """Return an answer as a student would write it by hand. A flat list gets no brackets."""
    if isinstance(answer, (list, tuple)) and not any(isinstance(e, (list, tuple)) for e in answer):
        return ", ".join(map(str, answer)) or "none"
    return str(answer)
