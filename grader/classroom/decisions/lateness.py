"""Due dates, extensions and the penalty for late work."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timezone
from fractions import Fraction

from grader.classroom.decisions.files import RULES
from grader.classroom.decisions.resolving import Decisions
from grader.classroom.decisions.rows import Decision, Span
from grader.classroom.decisions.rules import Rules
from grader.classroom.marks import Deadline, Mark, Notice
from grader.classroom.roster import Roster
from grader.errors import UsageError
from grader.lms.gradebooks import Dates
from grader.times import parse_time

_NO_DATES = Dates()


class Lateness:
    """A student has until the latest of the dates that the policy, an extension and the LMS give.

    Making one raises UsageError for an extension that cannot be meant.
    """

    def __init__(
        self, rules: Rules, dates: Mapping[str, str], decisions: Decisions, roster: Roster
    ) -> None:
        """`dates` has each exercise's due date, as the teacher wrote it."""
        self._rules, self._decisions, self._rows = rules, decisions, roster.rows
        self._due = {id: rules.local(parse_time(text)) for id, text in dates.items() if text}
        self._extensions = [each for each in decisions if each.kind == "extension"]
        for extension in self._extensions:
            self._check(extension)

    def has_penalty(self, exercise: str) -> bool:
        return exercise in self._due and bool(self._rules.penalty_percent)

    def apply(self, mark: Mark) -> Mark:
        extension, dates = self._decisions.deciding(mark, "extension"), self._dates(mark.student.id)
        due = self._latest(self._due.get(mark.exercise), dates.due)
        until = self._until(due, dates, extension)
        is_extended = bool(extension or dates.extended_to)
        unreadable = "" if extension else dates.unreadable
        if not mark.has_work:
            return self._without_work(mark, until, is_extended, unreadable)
        time = mark.time and self._rules.local(mark.time)
        mark = replace(mark, time=time)
        if is_extended:
            mark = mark.with_note("Has an extension.")
        steps = None
        if time and until and mark.exercise in self._due:
            steps = self._rules.steps_late(time, until)
        elif mark.late:
            mark, steps = self._without_time(mark, is_extended)
        if unreadable and steps != 0 and self.has_penalty(mark.exercise):
            return _with_unreadable_date(mark, unreadable)
        if steps is None:
            return mark
        deadline = Deadline(due, until if is_extended else None, steps)
        return self.with_penalty(replace(mark, late=steps > 0, deadline=deadline))

    def with_penalty(self, mark: Mark) -> Mark:
        if not (steps := mark.deadline.steps_late):
            return mark
        penalty = self._rules.penalty(steps, mark.earned or Fraction(0), mark.max_score)
        return replace(mark, penalty=penalty)

    def open_until(self, exercise: str) -> datetime | None:
        """The last time at which anyone may hand in work, if that is still to come."""
        due = self._due.get(exercise)
        ends = [due, *(self._latest(r.dates.due, r.dates.extended_to) for r in self._rows.values())]
        for each in (each for each in self._extensions if each.exercise in (exercise, "")):
            dates = self._dates(each.who.partition(":")[2])
            ends.append(self._until(self._latest(due, dates.due), dates, each))
        last = self._latest(*ends)
        return last if last and self._is_open(last) else None

    def gaps(self, marks: Collection[Mark]) -> Iterator[Notice]:
        """What could not be known about lateness."""
        unknown = [mark for mark in marks if mark.lateness == "unknown" and not _is_in_doubt(mark)]
        untimed = [mark for mark in unknown if mark.time is None]
        if untimed and len(untimed) == sum(mark.has_work for mark in marks):
            yield Notice(
                "lateness",
                "This download has no times and no late marks, so nothing is counted as late. "
                "File and commit times are never used: anyone can set them.",
            )
        else:
            message = "This has no time that can be read, so it is not counted as late."
            yield from (
                Notice("lateness", message, each.student, each.exercise) for each in untimed
            )
        if len(untimed) < len(unknown):
            yield Notice("lateness", f"{RULES} sets no due date, so nothing is counted as late.")

    def _check(self, extension: Decision) -> None:
        dates = [due for id, due in self._due.items() if extension.exercise in (id, "")]
        if dates and isinstance(extension.until, datetime):
            if self._rules.local(extension.until) < min(dates):
                raise UsageError(
                    f"{extension.place}: this extension ends before the due date, "
                    f"{min(dates):%Y-%m-%d %H:%M}. Check its year, month and day."
                )
            if fault := self._rules.fault_of_zone(extension.until):
                raise UsageError(f"{extension.place}: in {RULES}, {fault}")

    def _dates(self, student_id: str) -> Dates:
        return row.dates if (row := self._rows.get(student_id)) else _NO_DATES

    def _until(
        self, due: datetime | None, dates: Dates, extension: Decision | None
    ) -> datetime | None:
        until = extension.until if extension else None
        if isinstance(until, Span):
            until = due and until.after(due)
        return self._latest(due, dates.extended_to, until)

    def _latest(self, *times: datetime | None) -> datetime | None:
        local = (self._rules.local(each) for each in times if each)
        return max(local, key=datetime.timestamp, default=None)

    def _is_open(self, until: datetime) -> bool:
        grace = 60 * (self._rules.grace_minutes + 1)  # The due date's own minute is on time too.
        return until.timestamp() + grace > datetime.now(timezone.utc).timestamp()

    def _without_work(
        self, mark: Mark, until: datetime | None, is_extended: bool, unreadable: str
    ) -> Mark:
        """Nothing is missing while there is still time, or may be."""
        if until and self._is_open(until):
            message = f"Nothing was handed in, and there is time until {until:%Y-%m-%d %H:%M}."
        elif is_extended and not until:
            message = f"Nothing was handed in. {RULES} has no due date to count the extension from."
        elif unreadable and self._rules.missing == "zero":
            return _with_unreadable_date(mark, unreadable)
        else:
            return mark
        return replace(mark, concerns=()).with_concern("still-open", message)

    def _without_time(self, mark: Mark, is_extended: bool) -> tuple[Mark, int]:
        """The LMS says that it was late, and not by how much. The doubt favours the student."""
        system = mark.sender.system if mark.sender else ""
        said = f"{system or 'The download'} marks this late, without a time."
        if is_extended:
            done = "There is an extension, so it counts as on time."
        elif not self._rules.penalty_percent:
            done = f"{RULES} sets no penalty."
        elif self._rules.penalty_per != "once":
            done = f"It counts as one {self._rules.penalty_per} late."
        else:
            return mark, 1
        return mark.with_concern("late-without-time", f"{said} {done}"), 0 if is_extended else 1


def _with_unreadable_date(mark: Mark, text: str) -> Mark:
    return mark.with_concern(
        "time-in-doubt",
        f'The gradebook has a date for this student that cannot be read: "{text[:200]}". Export it '
        "again with English as your language, or give the student an extension or an override.",
    )


def _is_in_doubt(mark: Mark) -> bool:
    return any(each.kind == "time-in-doubt" for each in mark.concerns)
