"""Helpers for moving a row of adjustments.csv into a pack or out of one, with what it covers."""

from collections.abc import Iterable, Sequence

from grader.classroom.decisions.covered_work import Note
from grader.classroom.decisions.files import ADJUSTMENTS, Cells, ListRow
from grader.classroom.decisions.rows import Decision, parse_row
from grader.classroom.marks import Mark, WorkId

RowUses = Sequence[tuple[Decision, Mark]]
"""The marks that one row reaches, each after the decision that the row makes for it."""


def by_target(uses: RowUses) -> Iterable[RowUses]:
    """Divide the uses of a row by whom and what exercise they are for. Each part needs a note."""
    parts: dict[tuple[str, str], list[tuple[Decision, Mark]]] = {}
    for decision, mark in uses:
        parts.setdefault((decision.who, decision.exercise), []).append((decision, mark))
    return parts.values()


def note_for(cells: Cells, decision: Decision, work: Iterable[WorkId]) -> Note:
    """Return the note that a row needs after moving between a pack and the marks folder.

    `cells` are the row in its new place. `decision` says whom and what exercise it is for there.
    """
    parsed = parse_row(ADJUSTMENTS, ListRow("", cells, ""))
    assert parsed  # The row decided something in its old place.
    moved = parsed._replace(who=decision.who, exercise=decision.exercise, out_of=decision.out_of)
    return Note.of(moved, work)
