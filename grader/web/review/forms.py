"""Builds the forms that a teacher fills in for a student or a group, and checks what comes back.

Each form edits one row in one of the teacher's CSV files, such as `adjustments.csv`. A *group* is a
set of programs that fail in the same way.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from grader.classroom.by_hand import Criterion
from grader.classroom.decisions.covered_work import student_key
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    EXTENSIONS,
    HEADINGS,
    MATCHES,
    OVERRIDES,
    Cells,
    ListRow,
    cells_to_save,
)
from grader.classroom.decisions.rows import Decision, exercise_of, normalised_words
from grader.classroom.decisions.rules import SEEN
from grader.classroom.marks import Mark
from grader.classroom.students.roster import Team
from grader.errors import UsageError
from grader.lms.names import normalise_id
from grader.lms.tables import unescape_formula
from grader.points import rounded_signed
from grader.reports.wording import number, safe
from grader.web.review.state import ShownClass

Form = dict[str, Any]
"""The JSON from which `forms.js` draws one form. See `_form` for its fields."""
_INVALID_ROW = "The request does not hold a valid row. Reload the page."
_MAX_CELL_LENGTH = 10_000
_MAX_REUSABLE_COMMENTS = 300


def cells_naming(current: ShownClass, mark: Mark, team: Team | None = None) -> dict[str, str]:
    """Return the cells with which a new row starts, for this mark's student or for their `team`."""
    id = f"team:{team.id}" if team else current.run.roster.unambiguous_id_of(mark.student)
    return {"student_id": id, "exercise": mark.exercise}


def for_student(
    current: ShownClass, mark: Mark, team: Team | None, has_unseen: bool
) -> Iterator[Form]:
    """Yield the forms for points, remarks, items and "Seen", for a student or else their `team`.

    `has_unseen` says whether there are notices about the mark that nobody has seen.
    """
    who = cells_naming(current, mark, team)
    own = [e for e in current.policy.decisions.of_student(mark) if bool(e.team) == bool(team)]
    yield from _points_forms(current, who, own, mark.hand.criteria)

    seen = next((each for each in own if each.kind == "seen"), None)
    is_ticked = bool(seen and current.marks.applier.notes.covers(seen, mark)) and not has_unseen
    seen_row = seen.row if seen else None
    yield _form("seen", ADJUSTMENTS, who | {"criterion": SEEN}, seen_row, is_ticked=is_ticked)


def for_teacher(current: ShownClass, mark: Mark) -> Iterator[Form]:
    """Yield the forms for what only the teacher decides: overrides, extensions and matches."""
    decisions, who = current.policy.decisions, cells_naming(current, mark)
    for_all_exercises = decisions.of(student_key(mark.student.id), "")
    relevant = [*decisions.of_student(mark), *for_all_exercises]
    out_of = number(mark.max_score)
    for kind, file in (("override", OVERRIDES), ("extension", EXTENSIONS)):
        of_kind = [each for each in relevant if each.kind == kind]
        for each in of_kind:
            if each.team:
                yield _form(kind, file, who, each.row, out_of=out_of, shared_with=each.team)
        own_row = next((each.row for each in of_kind if not each.team), None)
        yield _form(kind, file, who, own_row, out_of=out_of)

    if current.run.roster.book and mark.sender and mark.has_work:
        ids = set(map(normalise_id, mark.sender.ids))
        sender = {"student_id": mark.sender.id}
        for row in current.policy.files.rows(MATCHES):
            if normalise_id(row["student_id"]) in ids:
                yield _form("match", MATCHES, sender, row)
        yield _form("match", MATCHES, sender, None)


def for_group(current: ShownClass, group: str, mark: Mark) -> Iterator[Form]:
    """Yield the forms for a group of programs that fail in the same way.

    `mark` is the member whose code is shown. Their own comments on its lines are included.
    """
    who = {"student_id": f"group:{group}", "exercise": mark.exercise}
    decisions = current.policy.decisions
    rows = decisions.of(who["student_id"], mark.exercise)
    rows = [each for each in rows if each.row.cells not in current.run.inputs.fixed_rows]
    for form in _points_forms(current, who, rows, current.policy.criteria[mark.exercise]):
        yield form | {"is_for_group": True}
    for each in decisions.of_student(mark):
        if each.line and not (each.team or each.sets_criterion):
            yield _remark_form(current, cells_naming(current, mark), each)


def _points_forms(
    current: ShownClass,
    who: dict[str, str],
    decisions: Sequence[Decision],
    criteria: Sequence[Criterion],
) -> Iterator[Form]:
    """Yield forms for the points of each criterion, for each remark or item, and for a new remark.

    `who` has the cells that name the student or group, and the exercise. `decisions` are the rows
    that the teacher has already saved for them.
    """
    plain = [e for e in decisions if e.kind == "criterion" and not e.item]
    plain = [each for each in plain if each.sets_criterion or not isinstance(each.line, int)]
    for criterion in criteria:
        rows: list[ListRow | None] = [e.row for e in plain if e.criterion == criterion.name]
        has_items = criterion.start is not None
        start = criterion.start if has_items else criterion.points
        details = {
            "out_of": number(criterion.out_of),
            "inherited": "" if start is None else number(start),
            "with_items": number(criterion.points or Fraction(0)) if has_items else "",
            "earlier": [
                (each.source, str(rounded_signed(each.points)), safe(each.comment), each.item)
                for each in criterion.earlier
            ],
        }
        preset = who | {"criterion": criterion.name}
        for row in rows or [None]:
            yield _form("criterion", ADJUSTMENTS, preset, row, **details)
    for each in decisions:
        if each.kind in ("remark", "criterion") and each not in plain:
            yield _remark_form(current, who, each)
    yield _form("new", ADJUSTMENTS, who, None)


def _remark_form(current: ShownClass, who: dict[str, str], decision: Decision) -> Form:
    """Return the form for a saved remark. If it is an item, the form also has the item's row."""
    if versions := current.policy.decisions.rubric.find(decision.item):
        return _form("item", ADJUSTMENTS, who, decision.row, item_row=versions[0].row.cells)
    return _form("remark", ADJUSTMENTS, who, decision.row)


def _form(
    kind: str, file: str, preset: dict[str, str], row: ListRow | None, **details: Any
) -> Form:
    """Return a form that edits `row` of a CSV file, or that adds a row if `row` is None.

    `preset` has the cells that a new row starts with. In the result, "row" has the cells exactly as
    they are in the file, and "values" has them without escaping, for the teacher to edit.
    """
    values = dict.fromkeys(HEADINGS[file], "") | preset
    if row:
        values |= {heading: unescape_formula(text) for heading, text in row.cells.items()}
    cells = row.cells if row else None
    return {"kind": kind, "file": file, "row": cells, "values": values, **details}


def describe(decision: Decision) -> str:
    """Return whom a row is for and what it gives, as one line."""
    if decision.points is None:
        points = ""
    elif decision.sets_criterion:
        points = f"{rounded_signed(decision.points, 2)}"
    else:
        points = f"{rounded_signed(decision.points, 2):+}"
    what = " ".join(filter(None, (decision.criterion, points, decision.text)))
    kind, _, id = decision.who.partition(":")
    who = {"group": "the group", "mistake": f"all with {id}"}.get(kind, "this student")
    return safe(f"For {'the team' if decision.team else who}: {what or SEEN}")


def rubric_for(current: ShownClass, exercise: str) -> list[dict[str, Any]]:
    """Return the items that can be given for an exercise, each with how many marks have it.

    Those with points come first. They keep their keys, however many comments are added.
    """
    criteria = {normalised_words(e.name): e.name for e in current.policy.criteria[exercise]}
    return [
        {
            "row": each.row.cells,
            "name": each.name,
            "criterion": criteria.get(normalised_words(each.criterion), ""),
            "points": "" if each.points is None else str(rounded_signed(each.points)),
            "comment": safe(each.comment),
            "uses": current.marks.item_uses[each.name].total(),
        }
        for each in sorted(current.policy.decisions.rubric, key=lambda e: e.points is None)
        if exercise_of(each.row, current.policy.context.course) in ("", exercise)
        if not each.criterion or normalised_words(each.criterion) in criteria
    ]


def reusable_comments(current: ShownClass) -> list[tuple[str, str, str]]:
    """Return the criterion, points and text of each comment so far that is not an item.

    The most often used comes first.
    """
    uses = Counter(
        (each.criterion, each.row["points"], each.text)
        for each in current.policy.decisions
        if each.text and each.file == ADJUSTMENTS and not each.item
    )
    return [each for each, _ in uses.most_common(_MAX_REUSABLE_COMMENTS)]


def parse_row(file: object, given: object, is_typed: bool) -> Cells | None:
    """Check a row that the page has sent for a CSV file, and return its cells, or None for no row.

    If the teacher typed the row, its text is cleaned and escaped so that no spreadsheet runs it as
    a formula. Raise UsageError if the file is unknown or the row does not fit it.
    """
    headings = HEADINGS.get(str(file))
    if headings and given is None:
        return None
    if not (headings and isinstance(given, dict) and headings[0] in given):
        raise UsageError(_INVALID_ROW)
    cells = {heading: given.get(heading, "") for heading in headings}
    if not all(type(text) is str for text in cells.values()):
        raise UsageError(_INVALID_ROW)
    if not is_typed:
        return cells
    if any(len(text) > _MAX_CELL_LENGTH for text in cells.values()):
        raise UsageError(f"A cell may have at most {_MAX_CELL_LENGTH} characters. Shorten it.")
    return cells_to_save(cells)
