"""`grades.csv`. Its columns are a contract: see docs/reference.md."""

import csv
import io
import re
from collections.abc import Sequence

from grader.batch.model import Mark
from grader.reports.wording import safe
from grader.results import rounded

Value = str | int | float | None
COLUMNS = (
    *("student_id", "name", "exercise", "score", "max_score", "status", "mistake"),
    *("raw_score", "late_penalty", "late", "submitted", "note", "file"),
    *("questions_right", "questions"),
)


def row(mark: Mark) -> list[Value]:
    result = mark.result
    score, raw = (
        None if each is None else rounded(each, result.max_score)
        for each in (mark.score, result.score)
    )
    return [
        mark.student.id,
        mark.student.name,
        mark.exercise,
        score,
        rounded(result.max_score),
        result.status,
        result.diagnosis.mistake if result.diagnosis else "",
        raw,
        rounded(mark.penalty),
        mark.lateness,
        mark.time.isoformat(" ") if mark.time else "",
        mark.note,
        result.file,
        sum(reply.outcome == "right" for reply in result.questions),
        len(result.questions),
    ]


def render(marks: Sequence[Mark]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows([_inert(v) if isinstance(v, str) else v for v in row(mark)] for mark in marks)
    return text.getvalue().encode()


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell. Some also split cells at `;`."""
    text = safe(text).replace("\n", "\\n").replace("\t", "\\t")
    return re.sub(r'(^|;)(?=[\s"]*[-=+@＝＋－＠])', r"\1'", text)
