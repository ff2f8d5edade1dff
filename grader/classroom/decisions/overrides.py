"""Overrides, which keep the meaning that they had when the teacher wrote them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from grader.classroom.decisions import lists
from grader.classroom.decisions.lists import Decision
from grader.classroom.marks import Mark
from grader.classroom.record.marks import PastMark
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.lms.tables import as_written, parse_score
from grader.points import rounded


@dataclass(frozen=True)
class Override:
    score: Fraction
    reason: str
    out_of: Fraction | None = None
    """The maximum, if the row states it."""
    doubt: str = ""
    """Why the row could mean two things."""


@dataclass(frozen=True)
class KnownOverride:
    """How things stood when a row was first seen."""

    student_id: str
    exercise: str
    score: Fraction
    reason: str
    out_of: Fraction
    work: str


def read(
    folder: lists.Lists,
    course: Course,
    assigned: Iterable[str],
    known: Sequence[KnownOverride],
    ids_meant_by: Callable[[str], set[str]],
) -> list[Decision[Override]]:
    """A row that names no exercise stays with the one that it was first applied to."""
    entries = []
    for row in folder.rows(lists.OVERRIDES):
        id, place = lists.exercise_of(row, course), row.place
        override = _parse(place, row["score"], as_written(row["reason"]), row.separator)
        students = ids_meant_by(row["student_id"])
        own = (each for each in known if each.student_id in students)
        same = (e for e in own if (e.score, e.reason) == (override.score, override.reason))
        ids = [id] if id else sorted({each.exercise for each in same} or assigned)
        if len(ids) > 1:
            raise UsageError(f"{place}: say which exercise this is for: {', '.join(ids)}.")
        entries.append(Decision(row, row["student_id"], ids[0], override))
    return entries


def _parse(place: str, text: str, reason: str, separator: str) -> Override:
    score, out_of = parse_score(text)
    if score is None:
        raise UsageError(f'{place}: the score must be a number, such as 8.5, not "{text}".')
    if not reason:
        raise UsageError(f"{place}: an override needs a reason. Write one in its last cell.")
    doubt = ""
    if score < 0 or text.lstrip("'")[0] in "+-":
        doubt = f'"{text}" could be the score, or a change to it. Write the whole score, unsigned.'
    elif separator == "," and text.isdecimal() and reason.isdecimal():
        doubt = (
            f'this could be {text} for the reason "{reason}", or {text}.{reason} with no reason. '
            "Write the score with a point, and the reason in words."
        )
    return Override(score, reason, out_of, doubt)


class Overrides:
    """Making one raises UsageError for a score that is above every maximum it could be for."""

    def __init__(
        self,
        entries: Mapping[tuple[str, str], Decision[Override]],
        points: Mapping[str, Fraction],
        known: Iterable[KnownOverride],
        past: Mapping[tuple[str, str], PastMark],
        has_extra_credit: bool,
    ) -> None:
        self._has_extra_credit = has_extra_credit
        self._entries, self._points, self._past = entries, points, past
        self.known = {
            key: each
            for each in known
            for key in [(each.student_id, each.exercise)]
            if each.exercise not in points
            or (key in entries and entries[key].value.score == each.score)
        }
        self._out_of = {key: self._given_under(key, entry) for key, entry in entries.items()}

    def _given_under(self, key: tuple[str, str], entry: Decision[Override]) -> Fraction:
        """The maximum that an override was written for: the one it states, else the last run's."""
        override, now = entry.value, self._points[entry.exercise]
        known, past = self.known.get(key), self._past.get(key)
        then = known.out_of if known else past.max_score if past else now
        choices = [override.out_of] if override.out_of else [then, now]
        for choice in choices:
            if override.score <= choice or override.doubt:
                return choice
        if self._has_extra_credit:
            return choices[0]
        raise UsageError(
            f"{entry.place}: {rounded(override.score)} is more than the "
            f"{rounded(override.out_of or now)} points of {entry.exercise}. "
            "Give the exercise's points: they are scaled to the gradebook afterwards."
        )

    def apply(self, mark: Mark) -> Mark:
        """An override settles every doubt about the work: the teacher has looked at it."""
        if (entry := self._entries.get(key := (mark.student.id, mark.exercise))) is None:
            return mark
        override, out_of, now = entry.value, self._out_of[key], self._points[mark.exercise]
        if override.doubt:
            return mark.with_concern("unclear-decision", f"{entry.place}: {override.doubt}")
        known = self.known.get(key)
        if known is None or known.reason != override.reason:
            work = self._past[key].work if key in self._past else ""
            known = KnownOverride(*key, override.score, override.reason, out_of, work or mark.work)
        self.known[key] = replace(known, out_of=out_of, work=known.work or mark.work)
        if rounded(out_of) != rounded(now) and override.score:
            score, new = rounded(override.score), rounded(now)
            return mark.with_concern(
                "outdated-override",
                f"{entry.place}: this gives {score} of {rounded(out_of)}, and {mark.exercise} now "
                f'has {new} points. Write the score that you mean, as "{score} of {new}" or '
                f'"{rounded(override.score * now / out_of)} of {new}".',
            )
        mark = replace(mark, override=override.score, penalty=Fraction(0), concerns=())
        mark = replace(mark, note=f"Override: {override.reason}")
        if mark.is_frozen:
            mark = replace(mark, result=replace(mark.result, max_score=now - mark.hand.out_of))
        if self.known[key].work == mark.work:
            return mark
        return mark.with_concern(
            "work-after-override",
            f"There is new work since the override at {entry.place}, which still counts. "
            "Remove that row to count the work, or reword its reason to keep it.",
        )
