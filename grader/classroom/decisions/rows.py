"""Reads each row of overrides.csv, adjustments.csv and extensions.csv as a `Decision`."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from typing import Literal

from grader.classroom.by_hand import Criterion
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    EXTENSIONS,
    OVERRIDES,
    RULES,
    ListRow,
    TeacherFiles,
)
from grader.classroom.decisions.rules import DATE_ADVICE, SEEN
from grader.course.catalogue import Course
from grader.errors import UsageError, suggest
from grader.lms.tables import as_written, parse_score
from grader.points import rounded
from grader.times import time_or_none

Criteria = Mapping[str, Sequence[Criterion]]
"""Those of each exercise that is graded, with no points given."""
Kind = Literal["override", "criterion", "remark", "seen", "extension"]
"""A remark is a comment, or points that are added to the score, or both."""

_FOR_MANY = re.compile(r"(?i)(mistake|group)\s*:\s*(.*)")


@dataclass(frozen=True)
class Span:
    """An extension's length. Days keep the time of day when the clocks change; hours do not."""

    days: int = 0
    minutes: int = 0

    def after(self, due: datetime) -> datetime:
        day = (due + timedelta(days=self.days)).astimezone(timezone.utc)
        return (day + timedelta(minutes=self.minutes)).astimezone(due.tzinfo)


@dataclass(frozen=True)
class Decision:
    """What one row says about one exercise."""

    row: ListRow
    kind: Kind
    who: str = ""
    """`group:ID` or `mistake:ID`. For any other row, `resolving.py` makes it `student:ID`."""
    team: str = ""
    """The team that the row names, if it reaches the student as a member."""
    exercise: str = ""
    """Only an extension keeps this empty, and is then for all exercises."""
    criterion: str = ""
    points: Fraction | None = None
    out_of: Fraction | None = None
    """The maximum that the points were written for. `resolving.py` finds it if the row has none."""
    text: str = ""
    """A comment for the student, or an override's reason."""
    until: datetime | Span | None = None
    doubt: str = ""
    """Why the row could mean two things."""

    @property
    def place(self) -> str:
        return self.row.place

    @property
    def file(self) -> str:
        return {"override": OVERRIDES, "extension": EXTENSIONS}.get(self.kind, ADJUSTMENTS)

    @property
    def typed_name(self) -> str:
        return as_written(self.row["student_id"])

    @property
    def subject(self) -> str:
        """What it decides. Only remarks add up: two other rows on one subject are rivals."""
        return f"{self.kind} {plain_words(self.criterion)}".strip()

    @property
    def is_for_many(self) -> bool:
        return self.who.startswith(("group:", "mistake:"))

    @property
    def stays_with_its_work(self) -> bool:
        """Points for a criterion judge code that was read, so they reach no other."""
        return self.is_for_many and self.kind == "criterion" and self.points is not None


def read_decisions(
    files: TeacherFiles,
    course: Course,
    criteria: Criteria,
    assigned: Collection[str],
    applied_to: Callable[[Decision], Collection[str]],
) -> Iterator[Decision]:
    """A row that names no exercise stays with the one that it has been `applied_to`.

    Raises UsageError for a row that cannot be read.
    """
    for name in (EXTENSIONS, OVERRIDES, ADJUSTMENTS):
        for row in files.rows(name):
            if not (decision := parse_row(name, row)):
                continue
            ids = [named] if (named := exercise_of(row, course)) else []
            if decision.kind == "extension" or (named and named not in criteria):
                yield replace(decision, exercise=named)
                continue
            gives_points = decision.points is not None and not decision.is_for_many
            if not ids and gives_points:
                ids = sorted(applied_to(decision))
            ids = ids or list(criteria if decision.who.startswith("group:") else assigned)
            placed = _in_exercises(decision, ids, criteria)
            if len(placed) > 1 and gives_points:
                choices = ", ".join(sorted(each.exercise for each in placed))
                raise UsageError(f"{row.place}: say which exercise this is for: {choices}.")
            yield from placed


def parse_row(file: str, row: ListRow) -> Decision | None:
    """The decision without its exercise. None if the row decides nothing."""
    if file == EXTENSIONS:
        return _extension(row)
    if file == OVERRIDES:
        return _override(row)
    return _adjustment(row) if row["criterion"] or row["points"] or row["comment"] else None


def exercise_of(row: ListRow, course: Course) -> str:
    if (word := row["exercise"]) in ("", *course.ids):
        return word
    try:
        return course.find(word.replace(" ", "-"))
    except UsageError as error:
        raise UsageError(f"{row.place}: {error}") from None


def many_named(text: str) -> str:
    """`group:ID` or `mistake:ID`, in one spelling. Empty if the text names neither."""
    found = _FOR_MANY.fullmatch(text)
    return f"{found[1]}:{found[2]}".casefold() if found else ""


def plain_words(text: str) -> str:
    return " ".join(text.casefold().split())


def _extension(row: ListRow) -> Decision:
    until = _span(row["until"]) or time_or_none(row["until"])
    if until is None:
        raise UsageError(
            f'{row.place}: "{row["until"]}" cannot be read as a date. '
            f'{DATE_ADVICE} Or write a length, as in "2 days".'
        )
    return Decision(row, "extension", until=until)


def _span(text: str) -> Span | None:
    if not (found := re.fullmatch(r"\+? ?(\d{1,4}) ?(week|day|hour|minute)s?", text.lower())):
        return None
    days, minutes = {"week": (7, 0), "day": (1, 0), "hour": (0, 60), "minute": (0, 1)}[found[2]]
    return Span(int(found[1]) * days, int(found[1]) * minutes)


def _override(row: ListRow) -> Decision:
    text, reason = row["score"], as_written(row["reason"])
    score, out_of = parse_score(text)
    if score is None:
        raise UsageError(f'{row.place}: the score must be a number, such as 8.5, not "{text}".')
    if not reason:
        raise UsageError(f"{row.place}: an override needs a reason. Write one in its last cell.")
    doubt = ""
    if score < 0 or text.lstrip("'")[0] in "+-":
        doubt = f'"{text}" could be the score, or a change to it. Write the whole score, unsigned.'
    elif row.separator == "," and text.isdecimal() and reason.isdecimal():
        doubt = (
            f'this could be {text} for the reason "{reason}", or {text}.{reason} with no reason. '
            "Write the score with a point, and the reason in words."
        )
    return Decision(row, "override", points=score, out_of=out_of, text=reason, doubt=doubt)


def _adjustment(row: ListRow) -> Decision:
    who, criterion, text = (
        many_named(row["student_id"]),
        as_written(row["criterion"]),
        row["points"],
    )
    comment = as_written(row["comment"]).replace("\r\n", "\n")
    if who.endswith(":"):
        raise UsageError(
            f'{row.place}: no id follows "{who}". Take one from the column {who[:-1]} of '
            "grades.csv, or remove the row."
        )
    if criterion.casefold() == SEEN:
        if not text:
            return Decision(row, "seen", who, text=comment)
        criterion = ""
    points, out_of = parse_score(text) if text else (None, None)
    if text and (points is None or (out_of and not criterion)):
        raise UsageError(
            f'{row.place}: the points must be a number, such as 1.5 or -1, not "{text}". '
            "Leave them empty for a comment alone."
        )
    if row.separator == "," and re.fullmatch(r"[-+]?\d+", text) and comment.isdecimal():
        raise UsageError(
            f'{row.place}: this could be {text} points with the comment "{comment}", or '
            f"{text}.{comment} points. Write the points with a decimal point."
        )
    kind: Kind = "criterion" if criterion else "remark"
    return Decision(row, kind, who, criterion=criterion, points=points, out_of=out_of, text=comment)


def _in_exercises(decision: Decision, ids: Sequence[str], criteria: Criteria) -> list[Decision]:
    """The decision for each of the exercises that has its criterion, if it names one."""
    if decision.kind != "criterion" or any(id not in criteria for id in ids):
        return [replace(decision, exercise=id) for id in ids]
    name = plain_words(decision.criterion)
    found = {id: each for id in ids for each in criteria[id] if plain_words(each.name) == name}
    if not found:
        known = [each.name for id in ids for each in criteria[id]]
        hint = f"{suggest(decision.criterion, known)} " if known else ""
        raise UsageError(
            f'{decision.place}: {RULES} has no criterion "{decision.criterion}" for '
            f"{' or '.join(ids)}. {hint}Add it there under by_hand, or empty this cell to add the "
            "points to the score."
        )
    for criterion in found.values():
        most = criterion.out_of
        if not 0 <= (decision.points or 0) <= most or decision.out_of not in (None, most):
            raise UsageError(
                f"{decision.place}: {criterion.name} takes 0 to {rounded(most)} points, not "
                f'"{decision.row["points"]}". For points beyond that, write a further row with no '
                "criterion."
            )
    return [replace(decision, exercise=id, criterion=each.name) for id, each in found.items()]
