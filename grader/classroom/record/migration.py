"""Converts the records of an older `results.sqlite`. No other module knows the older formats.

Format 1 stored no marks or other records of earlier runs, so `recovery.py` rebuilds them, as it
does for a lost database. Format 2 had a separate type for a stored mark, and recorded the rows of
overrides.csv and adjustments.csv in different ways.
"""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.classroom.decisions.covered_work import Note, group_keys, student_key
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    EXTENSIONS,
    MATCHES,
    OVERRIDES,
    POLICY_FILE,
    ListRow,
    TeacherFiles,
    templates,
)
from grader.classroom.decisions.rows import Decision, normalised_words, parse_row
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, Student, WorkId, score_only
from grader.classroom.needs_attention import Concern
from grader.classroom.record.assignment import Assignment
from grader.classroom.record.recovery import with_totals
from grader.classroom.record.store import Store
from grader.classroom.students.name_index import NameIndex
from grader.errors import UsageError
from grader.lms.downloads import Sender
from grader.results import Obstacle

_NO_WORK = digest()


@dataclass(frozen=True)
class _OldCriterion:
    name: str
    out_of: Fraction
    points: Fraction | None = None
    was_out_of: Fraction | None = None


@dataclass(frozen=True)
class _OldMark:
    """A mark as format 2 of the marks folder's database stored it."""

    student: Sender
    owner: Sender
    exercise: str
    max_score: Fraction
    score: Fraction | None
    raw_score: Fraction | None
    obstacle: Obstacle | None
    penalty: Fraction = Fraction(0)
    is_overridden: bool = False
    is_excused: bool = False
    held: Concern | None = None
    time: datetime | None = None
    late: bool | None = None
    file: str = ""
    mistake: str = ""
    work: str = ""
    suite: str = ""
    aliases: tuple[str, ...] = ()
    group: str = ""
    hand_points: Fraction = Fraction(0)
    hand_max: Fraction = Fraction(0)
    criteria: tuple[_OldCriterion, ...] = ()
    marked_work: str = ""
    """The digest of the work that the student's own rows were written for. Empty if there were
    none.
    """


@dataclass(frozen=True)
class _OldOverride:
    """A row of overrides.csv, as format 2 of the marks folder's database recorded it.

    The record says which work, and which maximum score, the teacher wrote the row for.
    """

    student_id: str
    exercise: str
    score: Fraction
    reason: str
    out_of: Fraction
    work: str


def migrate(store: Store, out: Path) -> None:
    """Convert the records in the database of the marks folder `out` to the current format.

    The stored results are dropped. Their keys include the old release's version, so none could be
    reused.
    """
    old_marks = store.read_records("marks", _OldMark)
    files = TeacherFiles.read(out)
    members = Counter((each.owner.id, each.exercise) for each in old_marks)
    pairs = []
    for old in old_marks:
        is_member = members[old.owner.id, old.exercise] > 1
        pairs.append((old, _convert_mark(old, is_member)))
    notes = list(_override_notes(store.read_records("overrides", _OldOverride), old_marks))
    assigned = {
        each.id
        for assignment in store.read_records("assignment", Assignment)
        for each in assignment.exercises
        if each.is_assigned
    }
    with contextlib.suppress(UsageError):  # The run is then refused, and saves none of this.
        notes += _adjustment_notes(files, pairs, assigned)
    store.keep_only(results=(), code=())
    store.save_records("marks", [mark for _, mark in pairs])
    store.save_records("notes", notes)
    store.save_records("overrides", [])
    _rename_field(store, "attempts", "student", "sender")
    _rename_field(store, "cells", "person", "row_id")
    runs = store.read_records("last run", dict[str, Any])
    if any(run.get("decisions") == _old_digest(files) for run in runs):
        store.save_records("last run", [run | {"decisions": files.digest} for run in runs])


def _convert_mark(old: _OldMark, is_member: bool) -> Mark:
    """Convert a mark from database format 2. `is_member` says whether its student is in a team."""
    team = (old.owner.name or old.owner.id) if is_member else ""
    raw_max = old.max_score - old.hand_max
    mark = Mark(
        Student(old.student.id, old.student.name, old.student.system, old.aliases, team),
        score_only(old.exercise, old.raw_score, raw_max, old.obstacle, old.file, old.mistake),
        old.owner,
        old.suite,
        work=old.work,
        time=old.time,
        late=old.late,
        penalty=old.penalty,
        concerns=(old.held,) if old.held else (),
        is_excused=old.is_excused,
        group=old.group,
    )
    return with_totals(mark, old.score, old.hand_points, old.hand_max, old.is_overridden)


def _work_id(sender_id: str, work: str) -> WorkId:
    return ("", "") if work == _NO_WORK else (sender_id, work)


def _override_notes(overrides: Sequence[_OldOverride], marks: Sequence[_OldMark]) -> Iterator[Note]:
    """Convert database format 2's records of overrides.csv rows to `Note` objects.

    A note says which work the teacher had seen when they wrote the row.
    """
    owners = {each.student.id: each.owner.id for each in marks}
    for each in overrides:
        decision = Decision(
            ListRow("", {"student_id": each.student_id}, ""),
            "override",
            student_key(each.student_id),
            exercise=each.exercise,
            points=each.score,
            out_of=each.out_of,
            text=each.reason,
        )
        yield Note.of(decision, [_work_id(owners.get(each.student_id, ""), each.work)])


def _adjustment_notes(
    files: TeacherFiles, pairs: Sequence[tuple[_OldMark, Mark]], assigned: set[str]
) -> Iterator[Note]:
    """Yield a note for each row of adjustments.csv that the last run applied.

    A note says which work the teacher had seen when they wrote the row. Any other row gets its note
    later, in the same way as a new row.
    """
    marked = NameIndex[_OldMark]()
    groups: dict[str, dict[str, list[_OldMark]]] = defaultdict(dict)
    for old, mark in pairs:
        if old.marked_work:
            marked.add(old, old.student.id, old.student.name, old.aliases)
            marked.add(old, old.owner.id, old.owner.name)
        for who in group_keys(mark):
            groups[who].setdefault(old.exercise, []).append(old)
    for row in files.rows(ADJUSTMENTS):
        if (decision := parse_row(ADJUSTMENTS, row)) is None or decision.item:
            continue
        for exercise, members in groups[decision.who].items():
            out_of = next(filter(None, (_written_for(decision, old) for old in members)), None)
            if out_of:
                work = {_work_id(old.owner.id, old.work) for old in members}
                yield Note.of(decision._replace(exercise=exercise, out_of=out_of), work)
        if decision.is_for_group_or_mistake:
            continue
        for old in marked.find(decision.typed_name):
            out_of = _written_for(decision, old)
            is_meant = row["exercise"] or old.exercise in assigned
            if is_meant and (out_of or decision.kind != "criterion"):
                own = decision._replace(who=student_key(old.student.id), exercise=old.exercise)
                yield Note.of(
                    own._replace(out_of=out_of), [_work_id(old.owner.id, old.marked_work)]
                )


def _written_for(decision: Decision, mark: _OldMark) -> Fraction | None:
    """Return the maximum that the teacher gave an adjustments.csv row's criterion points out of.

    It is read from a mark in database format 2. Return None if that mark does not have these points
    for that criterion.
    """
    for each in mark.criteria:
        is_named = normalised_words(each.name) == normalised_words(decision.criterion)
        if is_named and decision.points in (None, each.points):
            return each.was_out_of or each.out_of
    return None


def _rename_field(store: Store, kind: str, old: str, new: str) -> None:
    records = store.read_records(kind, dict[str, Any])
    for record in records:
        if old in record:
            record[new] = record.pop(old)
    store.save_records(kind, records)


def _old_digest(files: TeacherFiles) -> str:
    """Return the digest of policy.yaml and the teacher's CSV files, as database format 2 had it."""
    blank = templates() | {ADJUSTMENTS: b"student_id,exercise,criterion,points,comment\n"}
    names = POLICY_FILE, EXTENSIONS, OVERRIDES, MATCHES, ADJUSTMENTS
    contents = [files.contents[name] or blank[name] for name in names]
    return digest(contents[:-1] if contents[-1] == blank[ADJUSTMENTS] else contents)
