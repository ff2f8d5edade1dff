"""Reads all of a folder's policy, and applies it to marks."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from grader import writing
from grader.classroom.by_hand import Criterion
from grader.classroom.decisions import adjustments, lists, overrides
from grader.classroom.decisions.adjustments import Adjustment, Adjustments
from grader.classroom.decisions.lateness import Lateness
from grader.classroom.decisions.lists import Decision
from grader.classroom.decisions.overrides import KnownOverride, Override, Overrides
from grader.classroom.decisions.rules import FORMAT, RULES, Rules
from grader.classroom.decisions.student_index import StudentIndex
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, Notice
from grader.classroom.record.marks import MarkKey, PastMark
from grader.classroom.roster import Roster
from grader.course import yamlfile
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.points import total

T = TypeVar("T")


@cache
def templates() -> dict[str, bytes]:
    """The files, with nothing decided in them."""
    headers = {name: lists.empty(name) for name in lists.HEADINGS}
    return {RULES: Path(__file__).with_name(RULES).read_bytes(), **headers}


def digest_of_files(folder: Path) -> str:
    """A file that is not there yet counts as one with nothing decided in it."""
    blank = templates()
    files = [writing.read(folder / name) or blank[name] for name in (RULES, *lists.HEADINGS)]
    return digest(files[:-1] if files[-1] == blank[lists.ADJUSTMENTS] else files)


@dataclass(frozen=True)
class PolicyContext:
    """All that the teacher's files are read against."""

    course: Course
    points: Mapping[str, Fraction]
    """What the checks of each exercise can give."""
    assigned: Collection[str]
    roster: Roster
    overrides: Sequence[KnownOverride]
    past: Mapping[MarkKey, PastMark]

    @cached_property
    def index(self) -> StudentIndex:
        return StudentIndex(self.roster.students, self.roster.aliases)


class Policy:
    """Making one raises UsageError for any fault in the files, so that comes before grading."""

    def __init__(self, folder: lists.Lists, setting: PolicyContext) -> None:
        course, points, usual = setting.course, setting.points, setting.assigned or setting.points
        path = folder.folder / RULES
        self.rules = yamlfile.read(path, Rules, FORMAT) if os.path.exists(path) else Rules()
        self.notices: list[Notice] = []
        self._unclear: dict[MarkKey, str] = {}
        self._roster, self._index, self._past = setting.roster, setting.index, setting.past
        try:
            own = {course.find(each.exercise): each.due for each in self.rules.exercises}
            self.criteria = _criteria(self.rules, course, points)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        self.lateness = Lateness(self.rules, {id: own.get(id, self.rules.due) for id in points})
        extensions = lists.extensions(folder, course)
        for entry in extensions:
            self.lateness.check_extension(entry)
        self.lateness.extensions = self._by_student(extensions, is_for_group=True)
        self.has_stray_extension = bool(self.notices)
        entries = overrides.read(folder, course, usual, setting.overrides, self._ids_meant_by)
        self._overridden = self._by_student(self._graded(entries), is_for_group=False)
        self.overrides = Overrides(
            self._overridden,
            {id: own + total(e.out_of for e in self.criteria[id]) for id, own in points.items()},
            setting.overrides,
            setting.past,
            self.rules.extra_credit,
        )
        self.adjustments = Adjustments(self.criteria, self.rules.extra_credit)
        for each in self._graded(adjustments.read(folder, course, self.criteria, usual)):
            self._add_adjustment(each)

    def _ids_meant_by(self, text: str) -> set[str]:
        return {each.id for each in (*self._roster.members_of(text), *self._index.candidates(text))}

    def _graded(self, entries: Sequence[Decision[T]]) -> list[Decision[T]]:
        self.notices += (
            Notice("unmatched", f"{each.place} was not applied: {each.exercise} was not graded.")
            for each in entries
            if each.exercise not in self.criteria
        )
        return [each for each in entries if each.exercise in self.criteria]

    def _add_adjustment(self, entry: Decision[Adjustment]) -> None:
        if adjustments.is_for_many(entry):
            self.adjustments.add("many", entry.student, entry)
            return
        members = self._roster.members_of(entry.student)
        found = self._index.candidates(entry.student)
        if members and not (found and found[0] in members):
            for member in members:
                self.adjustments.add("team", member.id, entry)
        elif student := self._index.find(entry, self.notices):
            self.adjustments.add("own", student.id, entry)
        if len(found) > 1 and entry.value.points:
            doubt = f'{entry.place}: "{entry.student}" may or may not mean this student.'
            self._unclear |= {(e.id, entry.exercise): f"{doubt} Write their id." for e in found}

    def _by_student(
        self, entries: Sequence[Decision[T]], is_for_group: bool
    ) -> dict[MarkKey, Decision[T]]:
        """A row for a group is for each member who has none of their own.

        If `is_for_group`, an id that both a group and one of its members have means the group.
        """
        own: dict[MarkKey, Decision[T]] = {}
        shared: dict[MarkKey, Decision[T]] = {}
        for entry in entries:
            members = self._roster.members_of(entry.student)
            found = self._index.candidates(entry.student)
            if members and not (found and found[0] in members and not is_for_group):
                for member in members:
                    self._add(shared, (member.id, entry.exercise), entry)
            elif student := self._index.find(entry, self.notices):
                self._add(own, (student.id, entry.exercise), entry)
            if len(found) > 1 or (members and not is_for_group and found and found[0] in members):
                doubt = f'{entry.place}: "{entry.student}" may or may not mean this student.'
                for each in members or found:
                    self._unclear[each.id, entry.exercise] = f"{doubt} Give them a row by their id."
        for key in own:
            self._unclear.pop(key, None)
        return {key: each for key, each in shared.items() if (key[0], "") not in own} | own

    @staticmethod
    def _add(found: dict[MarkKey, Decision[T]], key: MarkKey, entry: Decision[T]) -> None:
        if (first := found.setdefault(key, entry)).value != entry.value:
            raise lists.Conflict(
                f"{entry.place}: {entry.student} already has another row for this, "
                f"at {first.place}. Keep only one."
            )

    def names(self, mark: Mark) -> bool:
        """Whether the teacher has given this student points for this exercise."""
        key = mark.student.id, mark.exercise
        rows = self.adjustments.rows_of("own", *key)
        return key in self._overridden or any(entry.value.points for entry in rows)

    def is_team(self, id: str) -> bool:
        return len(self._roster.members_of(id)) > 1

    def override_of(self, mark: Mark) -> Decision[Override] | None:
        return self._overridden.get((mark.student.id, mark.exercise))

    def with_decisions(self, mark: Mark) -> Mark:
        """Marks by hand, then the range, then lateness. An override is final."""
        for id in (mark.exercise, ""):
            if doubt := self._unclear.get((mark.student.id, id)):
                mark = mark.with_concern("unclear-decision", doubt)
        mark = self.adjustments.apply(mark, self._past.get((mark.student.id, mark.exercise)))
        return self.overrides.apply(self.lateness.with_penalty(mark))

    @property
    def revealed(self) -> frozenset[str]:
        """The exercises whose hidden checks are shown. One student's report would tell the rest."""
        return frozenset(
            id for id in self.criteria if self.rules.reveal and not self.lateness.open_until(id)
        )

    def notices_on(self, marks: Collection[Mark]) -> Iterator[Notice]:
        """All that depends on the teacher's files."""
        yield from (notice for mark in marks for notice in mark.notices())
        yield from sorted(set(self.notices), key=repr)
        yield from self.adjustments.unused(marks)
        yield from self.lateness.gaps(marks)
        for id in self.criteria if self.rules.reveal else ():
            if until := self.lateness.open_until(id):
                why = f"work for {id} may come in until {until:%Y-%m-%d %H:%M}"
                yield Notice("decision", f'"reveal" waits: {why}. Run this again after that.')


def _criteria(rules: Rules, course: Course, ids: Collection[str]) -> dict[str, list[Criterion]]:
    found: dict[str, list[Criterion]] = {id: [] for id in ids}
    for each in rules.by_hand:
        for id in [course.find(each.exercise)] if each.exercise else ids:
            if any(e.name.casefold() == each.name.strip().casefold() for e in found.get(id, ())):
                raise UsageError(f'by_hand has "{each.name}" twice for {id}. Keep only one.')
            found.get(id, []).append(Criterion(each.name.strip(), each.points))
    return found
