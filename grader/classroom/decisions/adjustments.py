"""`adjustments.csv`: points and comments for a student, a group of programs, or a mistake."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from grader.classroom.by_hand import ByHand, Criterion, Remark
from grader.classroom.decisions import lists
from grader.classroom.decisions.lists import Decision
from grader.classroom.decisions.rules import RULES, SEEN
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, Notice
from grader.classroom.record.marks import PastMark
from grader.course.catalogue import Course
from grader.errors import UsageError, suggest
from grader.lms.tables import as_written, parse_score
from grader.points import rounded

Criteria = Mapping[str, Sequence[Criterion]]
"""Each exercise's, with no points given."""
_KINDS = "group:", "mistake:"
_FOR_MANY = re.compile(r"(?i)(mistake|group)\s*:\s*(.*)")


@dataclass(frozen=True)
class Adjustment:
    criterion: str
    """As the policy spells it. Empty for points that are added to the score."""
    points: Fraction | None
    comment: str
    states_maximum: bool = False


class Levels(NamedTuple):
    """The rows that reach a student, from the most nearly their own to the least."""

    own: list[Decision[Adjustment]]
    team: list[Decision[Adjustment]]
    group: list[Decision[Adjustment]]
    mistakes: list[Decision[Adjustment]]


def read(
    folder: lists.Lists, course: Course, criteria: Criteria, usual: Collection[str]
) -> list[Decision[Adjustment]]:
    """`usual` are the exercises that a row may mean if it names none."""
    entries = []
    for row in folder.rows(lists.ADJUSTMENTS):
        if not (row["criterion"] or row["points"] or row["comment"]):
            continue
        id, who = lists.exercise_of(row, course), target_of(row["student_id"])
        if who in _KINDS:
            raise UsageError(
                f'{row.place}: no id follows "{who}". Take one from the column {who[:-1]} of '
                "grades.csv, or remove the row."
            )
        if id and id not in criteria:
            entries.append(Decision(row, who, id, Adjustment("", None, "")))
            continue
        ids = [id] if id else list(criteria if who.startswith("group:") else usual)
        ids = _with_criterion(row, ids, criteria)
        is_plain = who.startswith(_KINDS) or not row["points"]
        if len(ids) > 1 and not is_plain:
            raise UsageError(f"{row.place}: say which exercise this is for: {', '.join(ids)}.")
        entries += (Decision(row, who, each, _parse(row, criteria[each])) for each in ids)
    return entries


def target_of(text: str) -> str:
    found = _FOR_MANY.fullmatch(text)
    return f"{found[1]}:{found[2]}".casefold() if found else text


def is_for_many(entry: Decision[Adjustment]) -> bool:
    return entry.student.startswith(_KINDS)


def _named(name: str, criteria: Sequence[Criterion]) -> Criterion | None:
    plain = " ".join(name.casefold().split())
    return next((e for e in criteria if " ".join(e.name.casefold().split()) == plain), None)


def _with_criterion(row: lists.ListRow, ids: list[str], criteria: Criteria) -> list[str]:
    name = as_written(row["criterion"])
    if name.casefold() in ("", SEEN):
        return ids
    if found := [id for id in ids if _named(name, criteria[id])]:
        return found
    known = [each.name for id in ids for each in criteria[id]]
    raise UsageError(
        f'{row.place}: {RULES} has no criterion "{name}" for {" or ".join(ids)}. '
        f"{suggest(name, known) + ' ' if known else ''}Add it there under by_hand, or empty this "
        "cell to add the points to the score."
    )


def _parse(row: lists.ListRow, criteria: Sequence[Criterion]) -> Adjustment:
    text, comment = row["points"], as_written(row["comment"]).replace("\r\n", "\n")
    criterion = _named(as_written(row["criterion"]), criteria)
    if row["criterion"] and not criterion and not text:
        return Adjustment(SEEN, None, comment)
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
    if criterion and points is not None:
        most = criterion.out_of
        if not 0 <= points <= most or out_of not in (None, most):
            raise UsageError(
                f'{row.place}: {criterion.name} takes 0 to {rounded(most)} points, not "{text}". '
                "For points beyond that, write a further row with no criterion."
            )
    return Adjustment(criterion.name if criterion else "", points, comment, bool(out_of))


class Adjustments:
    """Making one raises UsageError for two rows that contradict or repeat each other."""

    def __init__(self, criteria: Criteria, has_extra_credit: bool) -> None:
        self._criteria, self._has_extra_credit = criteria, has_extra_credit
        self._rows: dict[tuple[str, str, str], list[Decision[Adjustment]]] = defaultdict(list)
        """By how they name the student, whom they name, and the exercise."""

    def add(self, how: str, whom: str, entry: Decision[Adjustment]) -> None:
        """`how` is "own", "team" or "many"."""
        rows, new = self._rows[how, whom, entry.exercise], entry.value
        for other in rows:
            old = other.value
            is_rival = new.criterion and None not in (old.points, new.points)
            if is_rival and old.criterion == new.criterion and old.points != new.points:
                raise lists.Conflict(
                    f"{entry.place}: {entry.student} already has points for {new.criterion}, "
                    f"at {other.place}. Keep only one."
                )
            if old == new and new.points and new.comment and not new.criterion:
                raise UsageError(
                    f"{entry.place}: this repeats {other.place}, and would count twice. "
                    "Remove one, or add their points up in one row."
                )
        rows.append(entry)

    def all(self) -> Iterator[Decision[Adjustment]]:
        return (entry for rows in self._rows.values() for entry in rows)

    def rows_of(self, how: str, whom: str, exercise: str) -> list[Decision[Adjustment]]:
        return self._rows.get((how, whom, exercise), [])

    def for_mark(self, mark: Mark) -> Levels:
        id, exercise = mark.student.id, mark.exercise
        mistakes = (f"mistake:{each.mistake}".casefold() for each in mark.result.diagnoses)
        return Levels(
            self.rows_of("own", id, exercise),
            self.rows_of("team", id, exercise),
            self.rows_of("many", f"group:{mark.group}", exercise),
            [entry for each in mistakes for entry in self.rows_of("many", each, exercise)],
        )

    def apply(self, mark: Mark, past: PastMark | None) -> Mark:
        if not (self._rows or self._criteria[mark.exercise]):
            return mark
        levels = self.for_mark(mark)
        criteria = []
        for criterion in self._criteria[mark.exercise]:
            mark, given = _with_points(mark, criterion, levels, past)
            criteria.append(given)
        values = [entry.value for level in levels[::-1] for entry in level]
        own = [entry.value for entry in (*levels.own, *levels.team)]
        key = digest(sorted(map(repr, own))) if own else ""
        seen = past and (past.marked_work if past.own_rows == key else past.work)
        hand = ByHand(
            tuple(criteria),
            tuple(
                Remark(each.points, each.comment)
                for each in values
                if each.criterion in ("", SEEN) and (each.points or each.comment)
            ),
            self._has_extra_credit,
            any(each.points for each in own),
            key,
            key and (seen or mark.work),
        )
        return _with_concerns(replace(mark, hand=hand), own)

    def unused(self, marks: Collection[Mark]) -> Iterator[Notice]:
        if not (rows := [own for (how, _, _), own in self._rows.items() if how == "many"]):
            return
        used = {e.place for own in map(self.for_mark, marks) for e in (*own.group, *own.mistakes)}
        for place, whom in {e.place: e.student for own in rows for e in own}.items():
            if place not in used:
                kind, _, id = whom.partition(":")
                advice = f"Use an id from the column {kind} of grades.csv, or remove the row."
                yield Notice(
                    "unmatched", f'{place} was not applied: nobody has the {kind} "{id}". {advice}'
                )


def _with_points(
    mark: Mark,
    blank: Criterion,
    levels: Sequence[Sequence[Decision[Adjustment]]],
    past: PastMark | None,
) -> tuple[Mark, Criterion]:
    """The points come from the rows that are most nearly the student's own."""
    named = [[e for e in level if e.value.criterion == blank.name] for level in levels]
    comments = (entry.value.comment for level in named[::-1] for entry in level)
    criterion = replace(blank, comments=tuple(dict.fromkeys(filter(None, comments))))
    giving = ([entry for entry in level if entry.value.points is not None] for level in named)
    if not (rows := next(filter(None, giving), None)):
        return mark, criterion
    first, points = rows[0], rows[0].value.points or Fraction(0)
    if any(entry.value.points != points for entry in rows):
        places = " and ".join(entry.place for entry in rows)
        doubt = f"{places} give different points for {blank.name}. Give this student a row."
        mark = mark.with_concern("unclear-decision", doubt)
    criterion = replace(criterion, points=points)
    for old in past.criteria if past and points and not first.value.states_maximum else ():
        if (old.name, old.points) == (blank.name, points) and old.given_under != blank.out_of:
            given, then, now = map(rounded, (points, old.given_under, blank.out_of))
            doubt = (
                f"{first.place}: this gives {given} of {then} for {blank.name}, which now has "
                f'{now} points. Write what you mean, as "{given} of {now}".'
            )
            mark = mark.with_concern("outdated-points", doubt)
            criterion = replace(criterion, was_out_of=old.given_under)
    return mark, criterion


def _with_concerns(mark: Mark, own: Sequence[Adjustment]) -> Mark:
    """A student who has a row has been looked at, so what only asked for a look is dealt with."""
    if own and mark.hand.marked_work == mark.work:
        kept = (each for each in mark.concerns if not each.asks_only_for_a_look)
        mark = replace(mark, concerns=tuple(kept))
    elif any(each.criterion != SEEN for each in own):
        mark = mark.with_concern(
            "work-after-marking",
            f"There is new work since this student's rows in {lists.ADJUSTMENTS}, which still "
            "count. Look at it again, and change or add a row.",
        )
    if (unmarked := mark.hand.unmarked) and not mark.is_missing:
        mark = mark.with_concern("to-be-marked", f"No points yet for {', '.join(unmarked)}.")
    return mark
