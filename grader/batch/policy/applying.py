"""Reads all of a folder's policy, and applies it to marks."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

from grader.batch.model import Mark, Notice
from grader.batch.names import plain_id, words
from grader.batch.policy import lists
from grader.batch.policy.lists import Entry
from grader.batch.policy.rules import FORMAT, Rules
from grader.course import yamlfile
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.submissions.downloads.model import Student
from grader.times import parse_time

T = TypeVar("T")

RULES = "policy.yaml"


def templates() -> dict[str, bytes]:
    """The files, with nothing decided in them."""
    headers = {name: f"{','.join(row)}\n".encode() for name, row in lists.HEADINGS.items()}
    return {RULES: Path(__file__).with_name(RULES).read_bytes(), **headers}


class Roll:
    """Finds the student that a row of a teacher's list means."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._found: dict[tuple[str, str], list[Student]] = {}
        for student in students:
            for key in self._keys(student.id, student.name):
                self._found.setdefault(key, []).append(student)

    @staticmethod
    def _keys(id: str, name: str) -> list[tuple[str, str]]:
        return [("id", id), ("plain", plain_id(id)), ("name", " ".join(sorted(words(name))))]

    def find(self, entry: Entry[T], notices: list[Notice]) -> Student | None:
        keys = [key for key in self._keys(entry.student, entry.student) if key[1]]
        found = next(filter(None, map(self._found.get, keys)), [])
        if len(found) == 1:
            return found[0]
        who = "could be several students" if found else "is nobody in this class"
        message = (
            f'{entry.place} was not applied: "{entry.student}" {who}. Use an id of grades.csv.'
        )
        notices.append(Notice("unmatched", message))
        return None


class Policy:
    """Making one raises UsageError for any fault in the files, so that comes before grading."""

    def __init__(
        self,
        folder: Path,
        course: Course,
        points: Mapping[str, Fraction],
        students: Collection[Student],
    ) -> None:
        path = folder / RULES
        self.rules = yamlfile.read(path, Rules, FORMAT) if os.path.exists(path) else Rules()
        self.notices: list[Notice] = []
        try:
            own = {course.find(each.exercise): each.due for each in self.rules.exercises}
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        dates = {id: own.get(id, self.rules.due) for id in points}
        self._due = {id: parse_time(text) for id, text in dates.items() if text}
        roll = Roll(students)
        extensions = lists.extensions(folder, course)
        for entry in extensions:
            self._check_extends(entry)
        self._extensions = self._by_student(extensions, roll)
        overrides = lists.overrides(folder, course, points)
        self._overrides = self._by_student([e for e in overrides if e.exercise in points], roll)
        self.notices += (
            Notice("unmatched", f"{each.place} was not applied: {each.exercise} was not graded.")
            for each in overrides
            if each.exercise not in points
        )

    def _check_extends(self, entry: Entry[datetime | timedelta]) -> None:
        dates = [
            self.rules.local(due) for id, due in self._due.items() if entry.exercise in (id, "")
        ]
        if (
            dates
            and isinstance(entry.value, datetime)
            and self.rules.local(entry.value) < min(dates)
        ):
            raise UsageError(
                f"{entry.place}: this extension ends before the due date, "
                f"{min(dates):%Y-%m-%d %H:%M}. Check its year, month and day."
            )

    def _by_student(self, entries: list[Entry[T]], roll: Roll) -> dict[tuple[Student, str], T]:
        found: dict[tuple[Student, str], Entry[T]] = {}
        for entry in entries:
            if student := roll.find(entry, self.notices):
                first = found.setdefault((student, entry.exercise), entry)
                if first.value != entry.value:
                    raise UsageError(
                        f"{entry.place}: {entry.student} already has another row for this, "
                        f"at {first.place}. Keep only one."
                    )
        return {key: entry.value for key, entry in found.items()}

    def apply(self, mark: Mark) -> Mark:
        if mark.result.status != "missing":
            mark = self._with_lateness(mark)
        if override := self._overrides.get((mark.student, mark.exercise)):
            score, reason = override
            return replace(mark, override=score, penalty=Fraction(0), note=f"Override: {reason}")
        return mark

    def _with_lateness(self, mark: Mark) -> Mark:
        due = self._due.get(mark.exercise)
        keys = [(mark.student, id) for id in (mark.exercise, "")]
        extension = next((self._extensions[key] for key in keys if key in self._extensions), None)
        if due and extension is not None:
            until = due + extension if isinstance(extension, timedelta) else extension
            due = max(due, until, key=self.rules.local)
        time = mark.time and self.rules.local(mark.time)
        note = "" if extension is None else "Has an extension."
        if time and due:
            steps = self.rules.steps_late(time, due)
        elif mark.late:
            steps = self._steps_without_time(mark, extension)
        else:
            return replace(mark, time=time, note=note)
        penalty = self.rules.penalty(steps, mark.result.score or Fraction(0), mark.result.max_score)
        return replace(mark, time=time, late=steps > 0, penalty=penalty, note=note)

    def _steps_without_time(self, mark: Mark, extension: datetime | timedelta | None) -> int:
        """The LMS says that it was late, and not by how much. The doubt favours the student."""
        said = f"{mark.student.system} marks this late, without a time."
        if extension is not None:
            done = "There is an extension, so it counts as on time."
        elif not self.rules.penalty_percent:
            done = f"{RULES} sets no penalty."
        elif self.rules.penalty_per != "once":
            done = f"It counts as one {self.rules.penalty_per} late."
        else:
            return 1
        self.notices.append(Notice("lateness", f"{said} {done}", mark.student, mark.exercise))
        return int(extension is None)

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
