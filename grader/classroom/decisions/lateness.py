"""Due dates, extensions and the penalty for late work."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timezone
from fractions import Fraction

from grader.classroom.decisions.lists import Decision, Span
from grader.classroom.decisions.rules import RULES, Rules
from grader.classroom.marks import Deadline, Mark, Notice
from grader.classroom.record.marks import MarkKey
from grader.errors import UsageError
from grader.times import parse_time


class Lateness:
    def __init__(self, rules: Rules, dates: Mapping[str, str | None]) -> None:
        """`dates` has each exercise's due date, as the teacher wrote it."""
        self._rules = rules
        self._due = {id: rules.local(parse_time(text)) for id, text in dates.items() if text}
        self.extensions: Mapping[MarkKey, Decision[datetime | Span]] = {}
        """By student and exercise. An empty exercise means all."""

    def check_extension(self, entry: Decision[datetime | Span]) -> None:
        dates = [due for id, due in self._due.items() if entry.exercise in (id, "")]
        if dates and isinstance(entry.value, datetime):
            if self._rules.local(entry.value) < min(dates):
                raise UsageError(
                    f"{entry.place}: this extension ends before the due date, "
                    f"{min(dates):%Y-%m-%d %H:%M}. Check its year, month and day."
                )
            if fault := self._rules.fault_of_zone(entry.value):
                raise UsageError(f"{entry.place}: in {RULES}, {fault}")

    def extension_of(self, mark: Mark) -> Decision[datetime | Span] | None:
        keys = [(mark.student.id, id) for id in (mark.exercise, "")]
        return next((self.extensions[key] for key in keys if key in self.extensions), None)

    def has_penalty(self, exercise: str) -> bool:
        return exercise in self._due and bool(self._rules.penalty_percent)

    def apply(self, mark: Mark) -> Mark:
        extension = entry.value if (entry := self.extension_of(mark)) else None
        until = self._until(due := self._due.get(mark.exercise), extension)
        if mark.result.status == "missing":
            return self._without_work(mark, until, extension is not None)
        time = mark.time and self._rules.local(mark.time)
        if extension is not None:
            mark = mark.with_note("Has an extension.")
        if time and mark.exercise in self._due and until:
            steps = self._rules.steps_late(time, until)
        elif mark.late:
            mark, steps = self._without_time(mark, extension is not None)
        else:
            return replace(mark, time=time)
        deadline = Deadline(due, until if extension is not None else None, steps)
        return self.with_penalty(replace(mark, time=time, late=steps > 0, deadline=deadline))

    def with_penalty(self, mark: Mark) -> Mark:
        if not (steps := mark.deadline.steps_late):
            return mark
        penalty = self._rules.penalty(steps, mark.earned or Fraction(0), mark.max_score)
        return replace(mark, penalty=penalty)

    def open_until(self, id: str) -> datetime | None:
        own = (each.value for each in self.extensions.values() if each.exercise in (id, ""))
        ends = filter(None, (self._until(self._due.get(id), each) for each in (None, *own)))
        return max(filter(self._is_open, ends), default=None)

    def _is_open(self, until: datetime) -> bool:
        return until.astimezone(timezone.utc).timestamp() + self._grace > _now()

    def _until(self, due: datetime | None, extension: datetime | Span | None) -> datetime | None:
        if isinstance(extension, Span):
            return due and extension.after(due)
        dates = [self._rules.local(each) for each in (due, extension) if each]
        return max(dates, default=None)

    def _without_work(self, mark: Mark, until: datetime | None, is_extended: bool) -> Mark:
        """Nothing is missing while there is still time, or may be."""
        if until and self._is_open(until):
            message = f"Nothing was handed in, and there is time until {until:%Y-%m-%d %H:%M}."
        elif is_extended and not until:
            message = f"Nothing was handed in. {RULES} has no due date to count the extension from."
        else:
            return mark
        return replace(mark, concerns=()).with_concern("still-open", message)

    @property
    def _grace(self) -> int:
        """In seconds. The due date's own minute is on time too."""
        return 60 * (self._rules.grace_minutes + 1)

    def _without_time(self, mark: Mark, is_extended: bool) -> tuple[Mark, int]:
        """The LMS says that it was late, and not by how much. The doubt favours the student."""
        said = f"{mark.student.system or 'The download'} marks this late, without a time."
        if is_extended:
            done = "There is an extension, so it counts as on time."
        elif not self._rules.penalty_percent:
            done = f"{RULES} sets no penalty."
        elif self._rules.penalty_per != "once":
            done = f"It counts as one {self._rules.penalty_per} late."
        else:
            return mark, 1
        return mark.with_concern("late-without-time", f"{said} {done}"), int(not is_extended)

    def gaps(self, marks: Collection[Mark]) -> Iterator[Notice]:
        """What could not be known about lateness."""
        unknown = [mark for mark in marks if mark.lateness == "unknown"]
        untimed = [mark for mark in unknown if mark.time is None]
        if untimed and len(untimed) == sum(mark.lateness != "" for mark in marks):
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


def _now() -> float:
    return datetime.now(timezone.utc).timestamp()
