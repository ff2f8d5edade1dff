"""Applies submitted.csv, which gives times to work whose download has none.

A time belongs to the work that was the latest when a run first read it. The marks folder records
that, so that a later attempt cannot take over the time of an earlier one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from grader.classroom.decisions.lateness import Lateness
from grader.classroom.decisions.resolving import Decisions
from grader.classroom.marks import GivenTime, Mark, Notice


@dataclass(frozen=True)
class _Time:
    """The time that submitted.csv gives to some work, or the reason why it gives none."""

    time: datetime | None = None
    doubt: str = ""


class SubmittedTimes:
    """Gives each attempt that has no time the one from submitted.csv."""

    def __init__(
        self, decisions: Decisions, stored: Iterable[GivenTime], lateness: Lateness
    ) -> None:
        self._decisions = decisions
        self._lateness = lateness
        self._stored: dict[tuple[str, str], dict[str, datetime]] = {}
        """The times that earlier runs gave, by sender id and exercise, and then by work."""
        for each in stored:
            self._stored.setdefault((each.work[0], each.exercise), {})[each.work[1]] = each.time

    def apply(self, attempts: Sequence[Mark]) -> list[Mark]:
        """Return one student's attempts, the latest first, with the times that the teacher gave."""
        latest, *earlier = attempts
        stored = self._stored_for(latest)
        found = self._time_of_latest(latest)
        if found.time:
            stored = stored | {latest.work: found.time}
            latest = replace(latest, time=found.time)
        elif found.doubt and self._lateness.has_penalty(latest.exercise):
            latest = latest.with_concern("time-in-doubt", found.doubt)
        for index, mark in enumerate(earlier):
            if mark.time is None and mark.work in stored:
                earlier[index] = replace(mark, time=stored[mark.work])
        return [latest, *earlier]

    def to_store(self, students: Iterable[Sequence[Mark]]) -> list[GivenTime]:
        """Return the times that later runs must know. `students` has each one's attempts."""
        times: dict[GivenTime, None] = {}
        for attempts in students:
            for before, after in zip(attempts, self.apply(attempts), strict=True):
                if after.time and not before.time:
                    times[GivenTime(after.work_id, after.exercise, after.time)] = None
        return list(times)

    def notices_on_unused(self, latest: Iterable[Mark]) -> Iterator[Notice]:
        """Yield a message for each student whose row is ignored, as their work has its own time."""
        for mark in latest:
            if mark.time and (row := self._decisions.in_effect(mark, "submitted")):
                message = f"{row.place} was not applied: the LMS has given this work a time."
                yield Notice("lateness", message, mark.student, mark.exercise)

    def _stored_for(self, mark: Mark) -> dict[str, datetime]:
        return self._stored.get((mark.work_id[0], mark.exercise), {})

    def _time_of_latest(self, mark: Mark) -> _Time:
        if mark.time or not mark.has_work:
            return _Time()
        row = self._decisions.in_effect(mark, "submitted")
        if row is None or not isinstance(row.until, datetime):
            return _Time()
        stored = self._stored_for(mark)
        if stored.get(mark.work) != row.until and row.until in stored.values():
            return _Time(
                doubt=f"{row.place} has the time of earlier work, and there is new work since. "
                "Write the new work's time there."
            )
        return _Time(row.until)
