"""The answers: as a table, and as a page to mark from."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.classroom.papers.drawing import Papers
from grader.errors import UsageError
from grader.lms.csv_writing import Cell, as_csv
from grader.lms.tables import Table, as_written
from grader.student.lessons import pages

TABLE, PAGE = "key.csv", "key.html"
_COLUMNS = "student_id", "exercise", "question", "call", "answer", "name"
_TEMPLATE = Path(__file__).with_name("templates") / "key.html"


class Answer(NamedTuple):
    student_id: str
    exercise: str
    question: str
    answer: str


def as_table(papers: Papers) -> bytes:
    return as_csv(_COLUMNS, _rows(papers))


def as_page(papers: Papers) -> bytes:
    return pages.render(_TEMPLATE, papers=papers, written=_as_written_by_hand).encode()


def answers_in(path: Path, data: bytes | None = None) -> list[Answer]:
    """Empty if the file is not there, or is no key. `data` stands in for its contents."""
    try:
        table = Table(path, data, _COLUMNS)
    except UsageError:
        return []
    columns = [table.column(name) for name in Answer._fields]
    lines = table.lines if None not in columns else ()
    return [Answer(*(as_written(line[index]) for index in columns)) for line in lines]


def _rows(papers: Papers) -> Iterator[list[Cell]]:
    for student in sorted(papers, key=lambda each: each.id):
        for number, exercise, question in papers[student]:
            answer = question.answer if type(question.answer) in (int, float) else question.key
            yield [student.id, exercise, number, question.call, answer, student.name]


def _as_written_by_hand(answer: object) -> str:
    if isinstance(answer, (list, tuple)) and not any(isinstance(e, (list, tuple)) for e in answer):
        return ", ".join(map(str, answer)) or "none"
    return str(answer)
