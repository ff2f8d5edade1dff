"""The settings in `policy.yaml`: the due date, the late penalty, and what is marked by hand."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from functools import cached_property
from typing import Literal

from grader.course.model import HandCriterion
from grader.errors import InvalidValue, nearest
from grader.times import parse_time

FORMAT = 1
SEEN = "seen"
"""The word in the `criterion` column that means that the teacher has looked at the work."""
DATE_ADVICE = "Write the year first, as in 2026-03-04 23:59."
_MAX_NUMBER = 10**6
_CITIES = {
    **dict.fromkeys(("EST", "EDT", "ET"), "America/New_York"),
    **dict.fromkeys(("CST", "CDT", "CT"), "America/Chicago"),
    **dict.fromkeys(("MST", "MDT", "MT"), "America/Denver"),
    **dict.fromkeys(("PST", "PDT", "PT"), "America/Los_Angeles"),
    **dict.fromkeys(("GMT", "BST"), "Europe/London"),
    "CEST": "Europe/Berlin",
}
"""The time zone that people usually mean by each abbreviation."""


def _check_date(text: str) -> datetime:
    try:
        return parse_time(text)
    except ValueError:
        raise InvalidValue("due", f'"{text}" is not a date. {DATE_ADVICE}') from None


@dataclass(frozen=True)
class ExerciseDueDate:
    """An entry of `exercises` in policy.yaml: an exercise with its own due date."""

    exercise: str
    due: str

    def __post_init__(self) -> None:
        _check_date(self.due)


@dataclass(frozen=True)
class CriterionRule(HandCriterion):
    """An entry of `by_hand` in policy.yaml: something that the teacher marks, such as style.

    Without an `exercise`, it applies to all exercises.
    """

    exercise: str = ""


@dataclass(frozen=True)
class Rules:
    """The contents of policy.yaml, with a field for each key. A wrong value raises InvalidValue."""

    format: int = FORMAT
    due: str = ""
    timezone: str = ""
    exercises: tuple[ExerciseDueDate, ...] = ()
    grace_minutes: int = 0
    penalty_percent: Fraction = Fraction(0)
    penalty_per: Literal["day", "hour", "once"] = "day"
    penalty_of: Literal["score", "maximum"] = "score"
    penalty_cap_percent: Fraction = Fraction(100)
    missing: Literal["leave", "zero"] = "leave"
    attempts: Literal["latest", "best"] = "latest"
    awaiting: tuple[str, ...] = ()
    by_hand: tuple[CriterionRule, ...] = ()
    extra_credit: bool = False
    reveal: bool = False

    def __post_init__(self) -> None:
        for key in ("penalty_percent", "penalty_cap_percent"):
            if not 0 <= getattr(self, key) <= 100:
                raise InvalidValue(key, f'"{key}" must be from 0 to 100.')
        if not 0 <= self.grace_minutes <= _MAX_NUMBER:
            raise InvalidValue("grace_minutes", '"grace_minutes" must be from 0 to 1000000.')
        if self.due:
            _check_date(self.due)
        if self.zone is None and (self.due or self.exercises):
            raise InvalidValue(
                "due", 'a due date needs a zone. Add a line "timezone: Europe/Berlin".'
            )
        for due in filter(None, (self.due, *(each.due for each in self.exercises))):
            if problem := self.zone_problem(parse_time(due)):
                raise InvalidValue("timezone", problem)

    def zone_problem(self, time: datetime) -> str:
        """Return an error message if `timezone` is an abbreviation that is wrong at `time`, or "".

        People write "EST" all year, but that zone has no daylight saving time.
        """
        import zoneinfo

        city = _CITIES.get(self.timezone.upper())
        if not city or time.tzinfo or not time.replace(tzinfo=zoneinfo.ZoneInfo(city)).dst():
            return ""
        return (
            f'the zone "{self.timezone}" has no summer time, so on {time:%Y-%m-%d} it is an hour '
            f'off the clocks there. Name a city, as in "timezone: {city}".'
        )

    @cached_property
    def zone(self) -> tzinfo | None:
        """Return the time zone that policy.yaml sets, or None if it sets none.

        This is the zone in which the LMS shows times. So it is also used for a download's times
        that name no zone.
        """
        if not self.timezone:
            return parse_time(self.due).tzinfo if self.due else None
        import zoneinfo

        try:
            return zoneinfo.ZoneInfo(self.timezone)
        except (LookupError, ValueError, OSError):
            known = zoneinfo.available_timezones()
            for name in known:
                if name.lower() == self.timezone.lower().replace(" ", "_"):
                    return zoneinfo.ZoneInfo(name)
            cities = {name.rpartition("/")[2]: name for name in sorted(known) if "/" in name}
            near = cities.get(nearest(self.timezone.rpartition("/")[2], cities) or "")
            meant = _CITIES.get(self.timezone.upper(), near)
            fix = f'Did you mean "{meant}"?' if meant else "Write one such as America/New_York."
            raise InvalidValue(
                "timezone", f'there is no time zone "{self.timezone}". {fix}'
            ) from None

    def local(self, time: datetime) -> datetime:
        """Return a time in the zone of policy.yaml. A time without a zone is taken to be in it."""
        if self.zone is None:
            return time
        return time.astimezone(self.zone) if time.tzinfo else time.replace(tzinfo=self.zone)

    def steps_late(self, time: datetime, due: datetime) -> int:
        """Return how many times the late penalty applies to work that was handed in at `time`.

        That is the number of days or hours that have begun since `due`, or at most 1 if policy.yaml
        has `penalty_per: once`. The minute of `due` itself is still on time.
        """
        time, due = (self.local(each).replace(second=0) for each in (time, due))
        # Subtract in UTC. Within one zone, Python would ignore a change to daylight saving time.
        elapsed = time.astimezone(timezone.utc) - due.astimezone(timezone.utc)
        if elapsed <= timedelta(minutes=self.grace_minutes):
            return 0
        if self.penalty_per == "once":
            return 1
        if self.penalty_per == "hour":
            return math.ceil(elapsed / timedelta(hours=1))
        # Days are counted on the local clock, so each ends at the time of day of the due date.
        return max(math.ceil((time - due) / timedelta(days=1)), 1)

    def penalty(self, steps: int, score: Fraction, maximum: Fraction) -> Fraction:
        """Return the points to subtract for `steps` times the late penalty, at most `score`."""
        share = min(self.penalty_percent * steps, self.penalty_cap_percent) / 100
        return min(share * (score if self.penalty_of == "score" else maximum), score)
