"""The rows that a teacher can write for a student or a group, each as a small form."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from grader.classroom.decisions import lists
from grader.classroom.decisions.adjustments import Adjustment
from grader.classroom.decisions.lists import Cells, Decision, ListRow
from grader.classroom.decisions.rules import SEEN
from grader.classroom.marks import Mark
from grader.errors import UsageError
from grader.lms.tables import as_written, inert
from grader.points import signed
from grader.reports.wording import number, safe
from grader.review.state import CurrentMarks

Form = dict[str, Any]
_TEXTS = ("student_id", "criterion", "comment", "reason", "gradebook_id")
_LONGEST, _MOST_REUSED = 10_000, 300


def for_student(current: CurrentMarks, mark: Mark) -> Iterator[Form]:
    policy, who = current.policy, {"student_id": mark.student.id, "exercise": mark.exercise}
    own = policy.adjustments.rows_of("own", mark.student.id, mark.exercise)
    yield from _by_hand(who, own, mark, current)
    seen = next((each.row for each in own if each.value.criterion == SEEN), None)
    yield _form("seen", lists.ADJUSTMENTS, who | {"criterion": SEEN}, seen)
    for kind, name, entry in (
        ("override", lists.OVERRIDES, policy.override_of(mark)),
        ("extension", lists.EXTENSIONS, policy.lateness.extension_of(mark)),
    ):
        out_of = number(mark.max_score)
        if entry and policy.is_team(entry.student):
            yield _form(kind, name, who, entry.row, out_of=out_of, shared_with=entry.student)
            entry = None
        yield _form(kind, name, who, entry.row if entry else None, out_of=out_of)
    if current.run.summary.settling_inputs.book:
        owner = current.run.attempts[mark.student.id, mark.exercise].owner.id
        rows = [each.row for each in lists.matches(current.folder) if each.student == owner]
        for row in (*rows, None) if mark.result.status != "missing" else ():
            yield _form("match", lists.MATCHES, {"student_id": owner}, row)


def for_group(current: CurrentMarks, mark: Mark) -> Iterator[Form]:
    who = {"student_id": f"group:{mark.group}", "exercise": mark.exercise}
    rows = current.policy.adjustments.rows_of("many", who["student_id"], mark.exercise)
    return _by_hand(who, rows, None, current)


def _by_hand(
    who: dict[str, str],
    rows: Sequence[Decision[Adjustment]],
    mark: Mark | None,
    current: CurrentMarks,
) -> Iterator[Form]:
    given = {each.name: each.points for each in mark.hand.criteria} if mark else {}
    for criterion in current.policy.criteria[who["exercise"]]:
        own: list[ListRow | None] = [e.row for e in rows if e.value.criterion == criterion.name]
        points = given.get(criterion.name)
        about = {
            "out_of": number(criterion.out_of),
            "inherited": "" if points is None else number(points),
        }
        for row in own or [None]:
            yield _form(
                "criterion", lists.ADJUSTMENTS, who | {"criterion": criterion.name}, row, **about
            )
    for row in (*(each.row for each in rows if not each.value.criterion), None):
        yield _form("remark", lists.ADJUSTMENTS, who, row)


def _form(kind: str, name: str, fixed: dict[str, str], row: ListRow | None, **about: str) -> Form:
    """`row` is as the file has it, and `values` are as a person reads them."""
    values = dict.fromkeys(lists.HEADINGS[name], "") | fixed
    values |= {heading: as_written(text) for heading, text in row.cells.items()} if row else {}
    return {"kind": kind, "file": name, "row": row and row.cells, "values": values, **about}


def inherited(current: CurrentMarks, mark: Mark, is_group: bool) -> list[str]:
    """The rows for many that reach this student."""
    levels = current.policy.adjustments.for_mark(mark)
    rows = levels.mistakes if is_group else (*levels.team, *levels.group, *levels.mistakes)
    return [safe(f"{each.student}: {_told(each.value)}") for each in rows]


def _told(given: Adjustment) -> str:
    points = (
        ""
        if given.points is None
        else f"{signed(given.points, 2):{'' if given.criterion else '+'}}"
    )
    return " ".join(filter(None, (given.criterion, points, given.comment)))


def to_reuse(current: CurrentMarks) -> list[tuple[str, str, str]]:
    """The criterion, points and text of the comments so far, the most used first."""
    rows = (each.value for each in current.policy.adjustments.all() if each.value.comment)
    used = Counter((each.criterion, each.points, each.comment) for each in rows)
    return [
        (criterion, "" if points is None else str(signed(points)), comment)
        for (criterion, points, comment), _ in used.most_common(_MOST_REUSED)
    ]


def cells_from(name: object, given: object, is_typed: bool) -> Cells | None:
    """A row from the page. What was typed is made safe for a spreadsheet."""
    headings = lists.HEADINGS.get(str(name))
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
