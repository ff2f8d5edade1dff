"""Renders `grades.csv` and `changes.csv`. Their columns are documented, and must not change."""

from collections.abc import Sequence
from dataclasses import astuple, fields

from grader.classroom.marks import Change, Mark
from grader.lms.tables import Cell, as_csv
from grader.points import rounded, rounded_signed

COLUMNS = (
    *("student_id", "name", "exercise", "score", "max_score", "status", "mistake"),
    *("raw_score", "late_penalty", "late", "submitted", "note", "file"),
    *("questions_right", "questions", "held", "suspect_line", "group"),
    *("hand_points", "hand_max", "comment"),
)


def row(mark: Mark) -> list[Cell]:
    """Return a mark's row of grades.csv, with the cells in the order of `COLUMNS`."""
    result = mark.result
    score = None if mark.score is None else rounded(mark.score, mark.max_score)
    raw = None if result.score is None else rounded(result.score, result.max_score)
    return [
        mark.student.id,
        mark.student.name,
        mark.exercise,
        score,
        rounded(mark.max_score),
        mark.status,
        result.mistakes,
        raw,
        rounded(mark.penalty),
        mark.lateness,
        mark.time.isoformat(" ") if mark.time else "",
        mark.note,
        result.file,
        sum(reply.outcome == "right" for reply in result.questions),
        len(result.questions),
        mark.held.kind if mark.held else "",
        result.suspect.line if result.suspect else None,
        mark.group,
        rounded_signed(mark.hand.points),
        rounded(mark.hand.out_of),
        " | ".join(mark.hand.comments),
    ]


def render(marks: Sequence[Mark]) -> bytes:
    return as_csv(COLUMNS, map(row, marks))


def render_changes(changes: Sequence[Change]) -> bytes:
    return as_csv([field.name for field in fields(Change)], map(astuple, changes))
