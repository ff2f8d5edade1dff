"""Builds the forms that a teacher fills in for a student or a group, and checks what comes back.

Each form edits one row in one of the teacher's CSV files, such as `adjustments.csv`. A *group* is a
set of programs that fail in the same way.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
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
)
from grader.classroom.decisions.rows import Decision
from grader.classroom.decisions.rules import SEEN
from grader.classroom.marks import Mark
from grader.errors import UsageError
from grader.lms.names import normalise_id
from grader.lms.tables import escape_formula, unescape_formula
from grader.points import rounded_signed
from grader.reports.wording import number, safe
from grader.web.review.state import CurrentMarks

Form = dict[str, Any]
"""The JSON from which `review.js` draws one form. See `_form` for its fields."""
_TEXT_COLUMNS = ("student_id", "criterion", "comment", "reason", "gradebook_id")
_MAX_CELL_LENGTH = 10_000
_MAX_REUSABLE_COMMENTS = 300


def for_student(current: CurrentMarks, mark: Mark) -> Iterator[Form]:
    """Yield the forms with which a teacher changes one student's mark for one exercise.

    They are for points by criterion, remarks, ticking the work as seen, overriding the score,
    extending the deadline, and matching the work to a gradebook row.
    """
    decisions = current.policy.decisions
    who = {
        "student_id": current.run.roster.unambiguous_id_of(mark.student),
        "exercise": mark.exercise,
    }
    own = [each for each in decisions.of_student(mark) if not each.team]
    yield from _points_forms(who, own, mark.hand.criteria)

    seen = next((each for each in own if each.kind == "seen"), None)
    is_ticked = bool(seen and current.applier.notes.covers(seen, mark))
    seen_row = seen.row if seen else None
    yield _form("seen", ADJUSTMENTS, who | {"criterion": SEEN}, seen_row, is_ticked=is_ticked)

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


def for_group(current: CurrentMarks, group: str, exercise: str) -> Iterator[Form]:
    """Yield the forms for points and remarks for a group of programs that fail in the same way."""
    who = {"student_id": f"group:{group}", "exercise": exercise}
    decisions = current.policy.decisions.of(who["student_id"], exercise)
    return _points_forms(who, decisions, current.policy.criteria[exercise])


def _points_forms(
    who: dict[str, str], decisions: Sequence[Decision], criteria: Sequence[Criterion]
) -> Iterator[Form]:
    """Yield forms for the points of each hand-marked criterion, each remark, and a new remark.

    `who` has the cells that name the student or group, and the exercise. `decisions` are the rows
    that the teacher has already saved for them.
    """
    for criterion in criteria:
        rows: list[ListRow | None] = [
            each.row for each in decisions if each.criterion == criterion.name
        ]
        details = {
            "out_of": number(criterion.out_of),
            "inherited": "" if criterion.points is None else number(criterion.points),
            "earlier": [
                (each.source, str(rounded_signed(each.points)), safe(each.comment))
                for each in criterion.earlier
            ],
        }
        preset = who | {"criterion": criterion.name}
        for row in rows or [None]:
            yield _form("criterion", ADJUSTMENTS, preset, row, **details)
    for each in decisions:
        if each.kind == "remark":
            yield _form("remark", ADJUSTMENTS, who, each.row)
    yield _form("remark", ADJUSTMENTS, who, None)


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


def describe_inherited(current: CurrentMarks, mark: Mark, is_group: bool) -> list[str]:
    """Describe the points and comments that a mark gets from rows that cover many students.

    Such a row of `adjustments.csv` is for a team, a group of programs that fail in the same way, or
    everyone with one mistake. If the page shows a whole group (`is_group`), only the rows for a
    mistake are included.
    """
    shared = [
        each
        for each in current.applier.decisions_for(mark)
        if each.team or each.is_for_group_or_mistake
    ]
    if is_group:
        shared = [each for each in shared if each.who.startswith("mistake:")]
    return [safe(f"{each.team or each.who}: {_describe(each)}") for each in shared]


def _describe(decision: Decision) -> str:
    if decision.points is None:
        points = ""
    elif decision.criterion:
        points = f"{rounded_signed(decision.points, 2)}"
    else:
        points = f"{rounded_signed(decision.points, 2):+}"
    return " ".join(filter(None, (decision.criterion, points, decision.text)))


def reusable_comments(current: CurrentMarks) -> list[tuple[str, str, str]]:
    """Return the criterion, points and text of each comment that the teacher has written so far.

    The most often used comes first.
    """
    uses = Counter(
        (each.criterion, each.points, each.text)
        for each in current.policy.decisions
        if each.text and each.kind != "override"
    )
    return [
        (criterion, "" if points is None else str(rounded_signed(points)), comment)
        for (criterion, points, comment), _ in uses.most_common(_MAX_REUSABLE_COMMENTS)
    ]


def parse_row(file: object, given: object, is_typed: bool) -> Cells | None:
    """Check a row that the page has sent for a CSV file, and return its cells, or None for no row.

    If the teacher typed the row, its text is cleaned and escaped so that no spreadsheet runs it as
    a formula. Raise UsageError if the file is unknown or the row does not fit it.
    """
    headings = HEADINGS.get(str(file))
    if headings and given is None:
        return None
    if not (
        headings
        and isinstance(given, dict)
        and all(type(given.get(heading)) is str for heading in headings)
    ):
        raise UsageError("The request does not hold a valid row. Reload the page.")
    cells = {heading: given[heading] for heading in headings}
    if not is_typed:
        return cells
    if any(len(text) > _MAX_CELL_LENGTH for text in cells.values()):
        raise UsageError(f"A cell may have at most {_MAX_CELL_LENGTH} characters. Shorten it.")
    for heading, text in cells.items():
        cleaned = safe(text.replace("\r\n", "\n")).strip()
        cells[heading] = escape_formula(cleaned) if heading in _TEXT_COLUMNS else cleaned
    return cells
