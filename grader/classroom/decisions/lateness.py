"""Applies due dates, extensions and the late penalty to marks."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timezone
from fractions import Fraction

from grader.classroom.decisions.files import POLICY_FILE, SUBMITTED
from grader.classroom.decisions.resolving import Decisions
from grader.classroom.decisions.rows import Decision, Span
from grader.classroom.decisions.rules import Rules
from grader.classroom.marks import Deadline, Mark, Notice
from grader.classroom.students.roster import Roster
from grader.errors import UsageError
from grader.lms.gradebooks import Dates
from grader.points import rounded
from grader.times import parse_time

_NO_DATES = Dates()
_MAX_QUOTED_LENGTH = 200


class Lateness:
    """Works out how late each student's work is, and what that costs.

    A student's deadline is the latest of the dates from policy.yaml, from an extension and from the
    LMS.
    """

    def __init__(
        self, rules: Rules, dates: Mapping[str, str], decisions: Decisions, roster: Roster
    ) -> None:
        """Parse `dates`, which has each exercise's due date as the teacher wrote it.

        Raise UsageError for an extension that must be a mistake, such as one before the due date.
        """
        self._rules = rules
        self._decisions = decisions
        self._rows = roster.rows
        self.due = {id: rules.local(parse_time(text)) for id, text in dates.items() if text}
        """The due date of each exercise that has one, by its id."""
        self._extensions = [each for each in decisions if each.kind == "extension"]
        for extension in self._extensions:
            self._check_extension(extension)

    def has_penalty(self, exercise: str) -> bool:
        return exercise in self.due and bool(self._rules.penalty_percent)

    def apply(self, mark: Mark) -> Mark:
        """Return the mark with its deadline, lateness and late penalty set.

        If any of that is in doubt, the mark also gets a concern, which asks the teacher to look at
        it.
        """
        extension = self._decisions.in_effect(mark, "extension")
        dates = self._gradebook_dates(mark.student.id)
        due = self._latest(self.due.get(mark.exercise), dates.due)
        until = self._deadline(due, dates, extension)
        is_extended = bool(extension or dates.extended_to)
        unreadable = "" if extension else dates.unreadable
        if not mark.has_work:
            return self._without_work(mark, until, is_extended, unreadable)
        time = self._rules.local(mark.time) if mark.time else None
        mark = replace(mark, time=time)
        if is_extended:
            mark = mark.with_note("Has an extension.")
        steps = None
        if time and until and mark.exercise in self.due:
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
        """Return the mark with its late penalty computed from the points that it now has."""
        if not (steps := mark.deadline.steps_late):
            return mark
        penalty = self._rules.penalty(steps, mark.earned or Fraction(0), mark.max_score)
        return replace(mark, penalty=penalty)

    def open_until(self, exercise: str) -> datetime | None:
        """Return the last deadline of any student for an exercise, or None if it has passed."""
        due = self.due.get(exercise)
        deadlines = [due]
        for row in self._rows.values():
            deadlines.append(self._latest(row.dates.due, row.dates.extended_to))
        for extension in self._extensions:
            if extension.exercise in (exercise, ""):
                dates = self._gradebook_dates(extension.student_id)
                deadlines.append(self._deadline(self._latest(due, dates.due), dates, extension))
        last = self._latest(*deadlines)
        return last if last and self._is_open(last) else None

    def notices_on_unknown(self, marks: Collection[Mark]) -> Iterator[Notice]:
        """Yield messages for the teacher about work that may or may not be late.

        Such work has no submission time, or no due date.
        """
        unknown = [mark for mark in marks if mark.lateness == "unknown" and not _is_in_doubt(mark)]
        untimed = [mark for mark in unknown if mark.time is None]
        if untimed and len(untimed) == sum(mark.has_work for mark in marks):
            yield Notice(
                "lateness",
                "This download has no times and no late marks, so nothing is counted as late. "
                f"To give times, list them in {SUBMITTED}. File and commit times are never used: "
                "anyone can set them.",
            )
        else:
            message = "This has no time that can be read, so it is not counted as late."
            yield from (
                Notice("lateness", message, each.student, each.exercise) for each in untimed
            )
        if len(untimed) < len(unknown):
            yield Notice(
                "lateness", f"{POLICY_FILE} sets no due date, so nothing is counted as late."
            )

    def _check_extension(self, extension: Decision) -> None:
        dates = [due for id, due in self.due.items() if extension.exercise in (id, "")]
        if dates and isinstance(extension.until, datetime):
            if self._rules.local(extension.until) < min(dates):
                raise UsageError(
                    f"{extension.place}: this extension ends before the due date, "
                    f"{min(dates):%Y-%m-%d %H:%M}. Check its year, month and day."
                )
            if problem := self._rules.zone_problem(extension.until):
                raise UsageError(f"{extension.place}: in {POLICY_FILE}, {problem}")

    def _gradebook_dates(self, student_id: str) -> Dates:
        return row.dates if (row := self._rows.get(student_id)) else _NO_DATES

    def _deadline(
        self, due: datetime | None, dates: Dates, extension: Decision | None
    ) -> datetime | None:
        """Return a student's deadline: the latest of the due date and any extensions."""
        until = extension.until if extension else None
        if isinstance(until, Span):
            until = until.after(due) if due else None
        return self._latest(due, dates.extended_to, until)

    def _latest(self, *times: datetime | None) -> datetime | None:
        local = (self._rules.local(each) for each in times if each)
        return max(local, key=datetime.timestamp, default=None)

    def _is_open(self, until: datetime) -> bool:
        """Return whether work that is handed in now would still be on time for this deadline."""
        grace = 60 * (self._rules.grace_minutes + 1)  # The due date's own minute is on time too.
        return until.timestamp() + grace > datetime.now(timezone.utc).timestamp()

    def _without_work(
        self, mark: Mark, until: datetime | None, is_extended: bool, unreadable: str
    ) -> Mark:
        """Return the mark of a student who has handed in nothing.

        It is held back from the gradebook if their deadline may still be ahead.
        """
        if until and self._is_open(until):
            message = f"Nothing was handed in, and there is time until {until:%Y-%m-%d %H:%M}."
        elif is_extended and not until:
            message = (
                f"Nothing was handed in. {POLICY_FILE} has no due date to count the extension from."
            )
        elif unreadable and self._rules.missing == "zero":
            return _with_unreadable_date(mark, unreadable)
        else:
            return mark
        return replace(mark, concerns=()).with_concern("still-open", message)

    def _without_time(self, mark: Mark, is_extended: bool) -> tuple[Mark, int]:
        """Handle work that the LMS calls late without saying when it was handed in.

        Return the mark, and how many times the late penalty applies. The student gets the benefit
        of the doubt: it applies once, or not at all if they have an extension.
        """
        system = mark.sender.system if mark.sender else ""
        problem = f"{system or 'The download'} marks this late, without a time."
        if is_extended:
            effect = "There is an extension, so it counts as on time."
        elif not self._rules.penalty_percent:
            effect = f"{POLICY_FILE} sets no penalty."
        elif self._rules.penalty_per != "once":
            cost = rounded(min(self._rules.penalty_percent, self._rules.penalty_cap_percent))
            effect = f"It counts as one {self._rules.penalty_per} late, which costs {cost}%."
        else:
            return mark, 1
        steps = 0 if is_extended else 1
        return mark.with_concern("late-without-time", f"{problem} {effect}"), steps


def _with_unreadable_date(mark: Mark, text: str) -> Mark:
    shown = text[:_MAX_QUOTED_LENGTH]
    return mark.with_concern(
        "time-in-doubt",
        f'The gradebook has a date for this student that cannot be read: "{shown}". Export it '
        "again with English as your language, or give the student an extension or an override.",
    )


def _is_in_doubt(mark: Mark) -> bool:
    return any(each.kind == "time-in-doubt" for each in mark.concerns)
