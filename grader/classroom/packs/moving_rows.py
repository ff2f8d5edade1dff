"""Helpers for moving the teacher's rows into a pack, and a marker's rows out of one."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from grader.classroom.decisions.covered_work import Note, group_keys
from grader.classroom.decisions.edits import RowKey, row_key
from grader.classroom.decisions.files import ADJUSTMENTS, Cells, ListRow
from grader.classroom.decisions.rows import Decision, parse_row
from grader.classroom.marks import Mark, MarkKey, WorkId
from grader.classroom.record.packs import SharedRow

RowUses = Sequence[tuple[Decision, Mark]]
"""The marks that one row reaches, each after the decision that the row makes for it."""


def groups_outside(marks: Iterable[Mark], in_pack: Container[MarkKey]) -> set[str]:
    """Return each `group:ID` and `mistake:ID` that some of the class has outside a pack.

    A marker has not seen that work, so nothing that they do may reach it.
    """
    return {who for mark in marks if mark.key not in in_pack for who in group_keys(mark)}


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


class Differences(NamedTuple):
    """How one of a pack's CSV files differs from when it was last in step with the marks folder."""

    kept: list[SharedRow]
    removed: list[SharedRow]
    added: list[ListRow]


def differences(name: str, shared: Sequence[SharedRow], rows: Sequence[ListRow]) -> Differences:
    """Compare the rows of a pack's CSV file `name` with those that it last shared."""
    unmatched: dict[RowKey, list[SharedRow]] = {}
    for each in shared:
        unmatched.setdefault(row_key(name, each.in_pack), []).append(each)
    kept, added = [], []
    for row in rows:
        if same := unmatched.get(row_key(name, row.cells)):
            kept.append(same.pop())
        else:
            added.append(row)
    return Differences(kept, [each for own in unmatched.values() for each in own], added)
