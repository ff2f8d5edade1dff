"""The rows that a teacher can write for a student or a group, each as a small form."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from grader.classroom.by_hand import Criterion
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    EXTENSIONS,
    HEADINGS,
    MATCHES,
    OVERRIDES,
    Cells,
    ListRow,
)
from grader.classroom.decisions.notes import student_key
from grader.classroom.decisions.rows import Decision
from grader.classroom.decisions.rules import SEEN
from grader.classroom.marks import Mark
from grader.errors import UsageError
from grader.lms.names import plain_id
from grader.lms.tables import as_written, inert
from grader.points import signed
from grader.reports.wording import number, safe
from grader.web.review.state import CurrentMarks

Form = dict[str, Any]
_TEXTS = ("student_id", "criterion", "comment", "reason", "gradebook_id")
_LONGEST, _MOST_REUSED = 10_000, 300


def for_student(current: CurrentMarks, mark: Mark) -> Iterator[Form]:
    decisions = current.policy.decisions
    who = {"student_id": current.run.roster.clear_name_of(mark.student), "exercise": mark.exercise}
    own = [each for each in decisions.of_student(mark) if not each.team]
    yield from _by_hand(who, own, mark.hand.criteria)
    seen = next((each for each in own if each.kind == "seen"), None)
    is_ticked = bool(seen and current.marker.notes.covers(seen, mark))
    fixed, row = who | {"criterion": SEEN}, seen.row if seen else None
    yield _form("seen", ADJUSTMENTS, fixed, row, is_ticked=is_ticked)
    for_all = decisions.of(student_key(mark.student.id), "")
    for kind, name in (("override", OVERRIDES), ("extension", EXTENSIONS)):
        rows = [each for each in (*decisions.of_student(mark), *for_all) if each.kind == kind]
        out_of = number(mark.max_score)
        for each in (each for each in rows if each.team):
            yield _form(kind, name, who, each.row, out_of=out_of, shared_with=each.team)
        own_row = next((each.row for each in rows if not each.team), None)
        yield _form(kind, name, who, own_row, out_of=out_of)
    if current.run.roster.book and mark.sender and mark.has_work:
        ids = set(map(plain_id, mark.sender.ids))
        matches = current.policy.files.rows(MATCHES)
        for row in (*(each for each in matches if plain_id(each["student_id"]) in ids), None):
            yield _form("match", MATCHES, {"student_id": mark.sender.id}, row)


def for_group(current: CurrentMarks, group: str, exercise: str) -> Iterator[Form]:
    who = {"student_id": f"group:{group}", "exercise": exercise}
    rows = current.policy.decisions.of(who["student_id"], exercise)
    return _by_hand(who, rows, current.policy.criteria[exercise])


def _by_hand(
    who: dict[str, str], rows: Sequence[Decision], criteria: Sequence[Criterion]
) -> Iterator[Form]:
    for criterion in criteria:
        own: list[ListRow | None] = [each.row for each in rows if each.criterion == criterion.name]
        about = {
            "out_of": number(criterion.out_of),
            "inherited": "" if criterion.points is None else number(criterion.points),
            "earlier": [
                (e.source, str(signed(e.points)), safe(e.comment)) for e in criterion.earlier
            ],
        }
        for row in own or [None]:
            yield _form("criterion", ADJUSTMENTS, who | {"criterion": criterion.name}, row, **about)
    for row in (*(each.row for each in rows if each.kind == "remark"), None):
        yield _form("remark", ADJUSTMENTS, who, row)


def _form(kind: str, name: str, fixed: dict[str, str], row: ListRow | None, **about: Any) -> Form:
    """`row` is as the file has it, and `values` are as a person reads them."""
    values = dict.fromkeys(HEADINGS[name], "") | fixed
    values |= {heading: as_written(text) for heading, text in row.cells.items()} if row else {}
    return {"kind": kind, "file": name, "row": row and row.cells, "values": values, **about}


def inherited(current: CurrentMarks, mark: Mark, is_group: bool) -> list[str]:
    """The rows for a team, a group or a mistake that reach this student."""
    rows = [each for each in current.marker.reaching(mark) if each.team or each.is_for_many]
    if is_group:
        rows = [each for each in rows if each.who.startswith("mistake:")]
    return [safe(f"{each.team or each.who}: {_told(each)}") for each in rows]


def _told(given: Decision) -> str:
    points = ""
    if given.points is not None:
        points = f"{signed(given.points, 2)}" if given.criterion else f"{signed(given.points, 2):+}"
    return " ".join(filter(None, (given.criterion, points, given.text)))


def to_reuse(current: CurrentMarks) -> list[tuple[str, str, str]]:
    """The criterion, points and text of the comments so far, the most used first."""
    rows = (each for each in current.policy.decisions if each.text and each.kind != "override")
    used = Counter((each.criterion, each.points, each.text) for each in rows)
    return [
        (criterion, "" if points is None else str(signed(points)), comment)
        for (criterion, points, comment), _ in used.most_common(_MOST_REUSED)
    ]


def cells_from(name: object, given: object, is_typed: bool) -> Cells | None:
    """A row from the page. What was typed is made safe for a spreadsheet."""
    headings = HEADINGS.get(str(name))
    if headings and given is None:
        return None
    if not (
        headings and isinstance(given, dict) and all(type(given.get(e)) is str for e in headings)
    ):
        raise UsageError("That is no row of a list. Reload the page.")
    cells = {heading: given[heading] for heading in headings}
    if not is_typed:
        return cells
    if any(len(text) > _LONGEST for text in cells.values()):
        raise UsageError(f"A cell may have {_LONGEST} characters. Shorten it.")
    cells = {heading: safe(text.replace("\r\n", "\n")).strip() for heading, text in cells.items()}
    return cells | {heading: inert(text) for heading, text in cells.items() if heading in _TEXTS}
