"""Parses each row of the teacher's CSV files that is about a mark into a `Decision`."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from typing import Literal, NamedTuple

from grader.classroom.by_hand import Criterion
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    EXTENSIONS,
    OVERRIDES,
    POLICY_FILE,
    RUBRIC,
    SUBMITTED,
    ListRow,
    TeacherFiles,
)
from grader.classroom.decisions.rubric import (
    Rubric,
    RubricItem,
    item_key,
    not_a_number,
    parse_points_and_comment,
)
from grader.classroom.decisions.rules import DATE_ADVICE, SEEN
from grader.course.catalogue import Course
from grader.errors import UsageError, suggest
from grader.lms.tables import parse_number, parse_score, unescape_formula
from grader.points import rounded
from grader.times import SlashOrder, order_of_slashed_dates, time_or_none, with_year_first

Criteria = Mapping[str, Sequence[Criterion]]
"""The criteria for marking by hand, without any points given, by the id of each graded exercise."""
DecisionKind = Literal["override", "criterion", "remark", "seen", "extension", "submitted"]
"""What a row decides. A remark is a comment, or points that are added to the score, or both."""
TIME_KINDS = ("extension", "submitted")
"""The kinds of decision that give a time. Without an exercise, they are for all exercises."""
SUSPECT = "suspect"
"""The word in the `line` column that means each student's own suspect line."""
_FILE_OF_KIND = {"override": OVERRIDES, "extension": EXTENSIONS, "submitted": SUBMITTED}

_GROUP_OR_MISTAKE = re.compile(r"(?i)(mistake|group)\s*:\s*(.*)")
_DAYS_AND_MINUTES = {"week": (7, 0), "day": (1, 0), "hour": (0, 60), "minute": (0, 1)}


@dataclass(frozen=True)
class Span:
    """The length of an extension, such as "2 days".

    Across a change to or from daylight saving time, adding `days` keeps the time on the clock,
    while `minutes` are elapsed time. The `repr` of this class goes into stored digests, so do not
    rename it or its fields.
    """

    days: int = 0
    minutes: int = 0

    def after(self, due: datetime) -> datetime:
        day = (due + timedelta(days=self.days)).astimezone(timezone.utc)
        return (day + timedelta(minutes=self.minutes)).astimezone(due.tzinfo)


class Decision(NamedTuple):
    """What one row of the teacher's CSV files decides for one exercise.

    The review makes all of these again at each save, and a tuple is the quickest to make.
    """

    row: ListRow
    kind: DecisionKind
    who: str = ""
    """Whom the decision is for: `group:ID`, `mistake:ID` or `student:ID`.

    For a student or a team, this is empty until `resolving.py` has looked up the name.
    """
    team: str = ""
    """The team's name, if the row names a team and applies to this student as a member."""
    exercise: str = ""
    """The exercise's id. Only a decision that gives a time may have none, and is then for all."""
    criterion: str = ""
    points: Fraction | None = None
    out_of: Fraction | None = None
    """The maximum that the points were written for. `resolving.py` finds it if the row has none."""
    text: str = ""
    """A comment for the student, or an override's reason."""
    until: datetime | Span | None = None
    """The end of an extension or its length, or the time at which work was handed in."""
    item: str = ""
    """The name of the rubric's item that the row gives. The points and text are then the item's."""
    code_file: str = ""
    line: int | Literal["suspect"] | None = None
    """The line of `code_file` at which the comment is shown, if any."""
    marker: str = ""
    """The name of the person who wrote the row, if it is known."""
    doubt: str = ""
    """A message if the row could mean two things. The mark then stays out of the gradebook."""

    @property
    def place(self) -> str:
        return self.row.place

    @property
    def file(self) -> str:
        return _FILE_OF_KIND.get(self.kind, ADJUSTMENTS)

    @property
    def typed_name(self) -> str:
        """Return the row's `student_id` as the teacher typed it."""
        return unescape_formula(self.row["student_id"])

    @property
    def student_id(self) -> str:
        """Return the id of the student whom the decision is for: the `ID` in `student:ID`."""
        return self.who.partition(":")[2]

    @property
    def subject(self) -> str:
        """Return what the row decides, such as "override" or "criterion style".

        Several "remark" rows, which give a comment, a bonus or a deduction, add up. Of any other
        rows with the same subject for one mark, only one can set the score or the date.
        """
        if self.item:
            return f"item {item_key(self.item)}"
        return f"{self.kind} {normalised_words(self.criterion)}".strip()

    @property
    def is_for_group_or_mistake(self) -> bool:
        """Return whether the row is for all programs with a certain failure or mistake.

        Its `student_id` is then `group:ID` or `mistake:ID`, and names no student or team.
        """
        return self.who.startswith(("group:", "mistake:"))

    @property
    def is_only_for_seen_work(self) -> bool:
        """Return whether the row gives criterion points to all programs with a failure or mistake.

        A criterion is something that is marked by hand, such as style.

        Such points judge the code that the teacher read, so they do not apply to work that comes
        later.
        """
        return self.is_for_group_or_mistake and self.kind == "criterion" and self.gives_points

    @property
    def gives_points(self) -> bool:
        """Return whether the row changes a score. Any item for a criterion does, as it marks it."""
        return self.points is not None or (bool(self.item) and self.kind == "criterion")

    @property
    def sets_criterion(self) -> bool:
        """Return whether the row gives a criterion its plain points, to which items are added."""
        return self.kind == "criterion" and self.points is not None and not self.item


def read_decisions(
    files: TeacherFiles,
    rubric: Rubric,
    course: Course,
    criteria: Criteria,
    assigned: Collection[str],
    applied_to: Callable[[Decision], Collection[str]],
) -> Iterator[Decision]:
    """Yield a decision for each row of the teacher's CSV files and each exercise that it is for.

    If a row gives a student points and names no exercise, it keeps the exercise that earlier runs
    applied it to, which `applied_to` returns. Raise UsageError for a row that is invalid.
    """
    for item in rubric:
        _check_item(item, course, criteria)
    slash_order = order_of_slashed_dates(row["time"] for row in files.rows(SUBMITTED))
    for name in (EXTENSIONS, SUBMITTED, OVERRIDES, ADJUSTMENTS):
        for row in files.rows(name):
            decision = _parse_time(row, slash_order) if name == SUBMITTED else parse_row(name, row)
            if not decision:
                continue
            named = exercise_of(row, course)
            if decision.item:
                decision, named = _with_item(decision, named, rubric, course)
            if decision.kind in TIME_KINDS or (named and named not in criteria):
                yield decision._replace(exercise=named)
                continue
            gives_points = decision.gives_points and not decision.is_for_group_or_mistake
            ids = [named] if named else []
            if not ids and gives_points:
                ids = sorted(applied_to(decision))
            if not ids:
                ids = list(criteria if decision.who.startswith("group:") else assigned)
            decisions = _for_each_exercise(decision, ids, criteria)
            if len(decisions) > 1 and gives_points:
                choices = ", ".join(sorted(each.exercise for each in decisions))
                raise UsageError(f"{row.place}: say which exercise this is for: {choices}.")
            yield from decisions


def parse_row(file: str, row: ListRow) -> Decision | None:
    """Parse a row of the teacher's CSV file `file` into a decision that has no exercise yet.

    Return None for a row of adjustments.csv that has no criterion, points, comment or item.
    """
    if file == EXTENSIONS:
        return _parse_extension(row)
    if file == OVERRIDES:
        return _parse_override(row)
    if row["criterion"] or row["points"] or row["comment"] or row["item"]:
        return _parse_adjustment(row)
    return None


def exercise_of(row: ListRow, course: Course) -> str:
    """Return the id of the exercise that a teacher's CSV row names, or "" if it names none."""
    if (word := row["exercise"]) in ("", *course.ids):
        return word
    try:
        return course.find(word.replace(" ", "-"))
    except UsageError as error:
        raise UsageError(f"{row.place}: {error}") from None


def group_key_in(text: str) -> str:
    """Return the text normalised as `group:ID` or `mistake:ID`, or "" if it is neither."""
    found = _GROUP_OR_MISTAKE.fullmatch(text)
    return f"{found[1]}:{found[2]}".casefold() if found else ""


def normalised_words(text: str) -> str:
    return " ".join(text.casefold().split())


def _parse_extension(row: ListRow) -> Decision:
    until = _parse_span(row["until"]) or time_or_none(row["until"])
    if until is None:
        raise UsageError(
            f'{row.place}: "{row["until"]}" cannot be read as a date. '
            f'{DATE_ADVICE} Or write a length, as in "2 days".'
        )
    return Decision(row, "extension", until=until)


def _parse_time(row: ListRow, slash_order: SlashOrder | None) -> Decision | None:
    """Parse a row of submitted.csv. Return None if it has no time."""
    if not (text := row["time"]):
        return None
    if time := time_or_none(with_year_first(text, slash_order)):
        return Decision(row, "submitted", until=time)
    problem = "cannot be read as a time"
    if any(time_or_none(with_year_first(text, order)) for order in ("day first", "month first")):
        problem = "is in a column whose rows do not settle whether the day or the month comes first"
    elif re.match(r"\d\d?[./-]\d\d?[./-]\d\d\b", text):
        problem = "has a year of two digits, which could be taken for the day"
    raise UsageError(f'{row.place}: "{text}" {problem}. Write the times as in 2026-03-04 23:59.')


def _parse_span(text: str) -> Span | None:
    """Parse a length such as "2 days" or "+6 hours". Return None for any other text."""
    found = re.fullmatch(r"\+? ?(\d{1,4}) ?(week|day|hour|minute)s?", text.lower())
    if not found:
        return None
    count = int(found[1])
    days, minutes = _DAYS_AND_MINUTES[found[2]]
    return Span(count * days, count * minutes)


def _parse_override(row: ListRow) -> Decision:
    text, reason = row["score"], unescape_formula(row["reason"])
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


def _parse_adjustment(row: ListRow) -> Decision:
    who = group_key_in(row["student_id"])
    if who.endswith(":"):
        raise UsageError(
            f'{row.place}: no id follows "{who}". Take one from the column {who[:-1]} of '
            "grades.csv, or remove the row."
        )
    criterion = unescape_formula(row["criterion"])
    points, out_of, comment = parse_points_and_comment(row)
    kind: DecisionKind = "criterion" if criterion else "remark"
    if criterion.casefold() == SEEN:
        kind, criterion = "seen" if points is None else "remark", ""
    if out_of and not criterion:
        raise not_a_number(row)
    return Decision(
        row,
        kind,
        who,
        criterion=criterion,
        points=points,
        out_of=out_of,
        text=comment,
        item=unescape_formula(row["item"]),
        code_file=unescape_formula(row["file"]),
        line=_parse_line(row),
        marker=unescape_formula(row["marker"]),
    )


def _parse_line(row: ListRow) -> int | Literal["suspect"] | None:
    if not (text := row["line"]):
        return None
    if text.casefold() == SUSPECT:
        return "suspect"
    number = parse_number(text)
    if number is None or number < 1 or number.denominator != 1:
        raise UsageError(
            f'{row.place}: the line must be a number from 1 up, or "{SUSPECT}", not "{text}". '
            "Leave it empty for a comment on the whole work."
        )
    return int(number)


def _check_item(item: RubricItem, course: Course, criteria: Criteria) -> None:
    """Raise UsageError if an item names an exercise or a criterion that does not exist."""
    named = exercise_of(item.row, course)
    if item.criterion:
        as_given = Decision(item.row, "criterion", criterion=item.criterion, item=item.name)
        _for_each_exercise(as_given, [named] if named else list(criteria), criteria)


def _with_item(
    decision: Decision, exercise: str, rubric: Rubric, course: Course
) -> tuple[Decision, str]:
    """Return the decision with its item's criterion, points and comment, and its exercise.

    `exercise` is the one that the decision's own row names, if any. If the rubric has no clear item
    of that name, the decision gets a doubt, which holds its marks back.
    """
    if not (versions := rubric.find(decision.item)):
        hint = suggest(decision.item, [each.name for each in rubric]) if any(rubric) else ""
        if decision.text:
            hint = "If this is the rest of the comment, put the whole comment in quotes."
        doubt = f'{RUBRIC} has no item "{decision.item}". Add it there, or remove this row. {hint}'
        unknown = decision._replace(kind="remark", criterion="", points=None, text="")
        return unknown._replace(doubt=doubt.strip()), exercise
    item = versions[0]
    own = exercise_of(item.row, course)
    doubt = rubric.conflict_over(item.name)
    if exercise and own not in ("", exercise):
        doubt = f'the item "{item.name}" is for {own}, and this row is for {exercise}. Change one.'
        item = replace(item, criterion="", points=None, comment="")
    filled = decision._replace(
        kind="criterion" if item.criterion else "remark",
        criterion=item.criterion,
        points=item.points,
        out_of=None,
        text=item.comment,
        item=item.name,
        doubt=doubt,
    )
    return filled, exercise or own


def _for_each_exercise(
    decision: Decision, ids: Sequence[str], criteria: Criteria
) -> list[Decision]:
    """Return a copy of the teacher's decision for each of the exercises in `ids`.

    If the decision is about a criterion that is marked by hand, such as style, exercises without
    that criterion are skipped. Raise UsageError if none has it, or if the points are out of its
    range.
    """
    if decision.kind != "criterion" or any(id not in criteria for id in ids):
        return [decision._replace(exercise=id) for id in ids]
    name = normalised_words(decision.criterion)
    found = {id: each for id in ids for each in criteria[id] if normalised_words(each.name) == name}
    if not found:
        known = [each.name for id in ids for each in criteria[id]]
        hint = f"{suggest(decision.criterion, known)} " if known else ""
        raise UsageError(
            f'{decision.place}: {POLICY_FILE} has no criterion "{decision.criterion}" for '
            f"{' or '.join(ids)}. {hint}Add it there under by_hand, or empty this cell to add the "
            "points to the score."
        )
    for criterion in () if decision.item else found.values():
        maximum = criterion.out_of
        if not 0 <= (decision.points or 0) <= maximum or decision.out_of not in (None, maximum):
            raise UsageError(
                f"{decision.place}: {criterion.name} takes 0 to {rounded(maximum)} points, not "
                f'"{decision.row["points"]}". Give points beyond that as a remark on the score, '
                "with no criterion."
            )
    return [decision._replace(exercise=id, criterion=each.name) for id, each in found.items()]
