"""Reads all of the teacher's files, and applies them to marks."""

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from grader.classroom.by_hand import Criterion
from grader.classroom.concerns import Concern
from grader.classroom.decisions.edits import LostEdit, lost_edits, work_on_page
from grader.classroom.decisions.files import RULES, ListRow, TeacherFiles
from grader.classroom.decisions.lateness import Lateness
from grader.classroom.decisions.notes import Notes, SeenWork, groups_of, student_key
from grader.classroom.decisions.points import Marker
from grader.classroom.decisions.resolving import Context, Decisions
from grader.classroom.decisions.rows import exercise_of, many_named
from grader.classroom.decisions.rules import FORMAT, Rules
from grader.classroom.marks import Mark, Notice
from grader.course import yamlfile
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.lms.tables import as_written

_LOST_EDIT_FIX = (
    "A spreadsheet may have saved an older copy. Choose in `grade review`, or run again with "
    "--restore-edits to make the edit again, or with --drop-edits to keep the file as it is."
)


class Policy:
    """Making one raises UsageError for any fault in the files, so that comes before grading."""

    def __init__(self, files: TeacherFiles, context: Context) -> None:
        self.files, self.context = files, context
        course, path = context.course, files.folder / RULES
        self.rules = rules = Rules()
        if files.contents[RULES] != b"":
            self.rules = rules = yamlfile.read(path, Rules, FORMAT)
        try:
            own_dates = {course.find(each.exercise): each.due for each in rules.exercises}
            self.criteria = _criteria(rules, course, context.points)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        self.decisions = Decisions(files, context, self.criteria, rules.extra_credit)
        dates = {id: own_dates.get(id, rules.due) for id in context.points}
        self.lateness = Lateness(rules, dates, self.decisions, context.roster)
        self.lost_edits = lost_edits(files)

    def marker(self, seen: SeenWork) -> Marker:
        """Only graded work can say what a new row is about, so this comes after grading."""
        notes = Notes(self.context.notes, self.decisions, seen, work_on_page(self.files))
        return Marker(self.decisions, notes, self.rules.extra_credit)

    def gives_points_to(self, mark: Mark) -> bool:
        own = self.decisions.of_student(mark)
        return any(each.kind == "override" or each.points for each in own)

    def with_decisions(self, mark: Mark, marker: Marker) -> Mark:
        """Points by hand, then the range, then lateness. An override is final."""
        if doubts := tuple(self.decisions.doubts_about(mark)):
            mark = replace(mark, concerns=(*mark.concerns, *doubts))
        mark = marker.with_points_by_hand(mark, self.criteria[mark.exercise])
        mark = marker.with_override(self.lateness.with_penalty(mark))
        if lost := self._lost_edits_for(mark):
            concerns = (Concern("lost-edit", f"{e.description} {_LOST_EDIT_FIX}") for e in lost)
            mark = replace(mark, concerns=(*concerns, *mark.concerns))
        return mark

    @property
    def revealed(self) -> frozenset[str]:
        """The exercises whose hidden checks are shown. One student's report would tell the rest."""
        if not self.rules.reveal or self.lost_edits:  # A lost row may be an extension.
            return frozenset()
        return frozenset(id for id in self.criteria if not self.lateness.open_until(id))

    def notices_on(self, marks: Collection[Mark], marker: Marker) -> Iterator[Notice]:
        """All that depends on the teacher's files."""
        yield from (notice for mark in marks for notice in mark.notices())
        yield from dict.fromkeys(self.decisions.notices)
        yield from self._unused_rows(marks, marker)
        if self.lost_edits:
            told = {id(e) for m in marks if not m.is_excused for e in self._lost_edits_for(m)}
            for each in (each for each in self.lost_edits if id(each) not in told):
                yield Notice("decision", f"{each.description} {_LOST_EDIT_FIX}")
        yield from self.lateness.gaps(marks)
        for exercise in self.criteria if self.rules.reveal else ():
            if until := self.lateness.open_until(exercise):
                why = f"work for {exercise} may come in until {until:%Y-%m-%d %H:%M}"
                yield Notice("decision", f'"reveal" waits: {why}. Run this again after that.')

    def _unused_rows(self, marks: Collection[Mark], marker: Marker) -> Iterator[Notice]:
        if not (rows := {each.place: each.who for each in self.decisions if each.is_for_many}):
            return
        present = {who for mark in marks for who in groups_of(mark)}
        used = {each.place for mark in marks for each in marker.reaching(mark)}
        for place, who in rows.items():
            if who not in present and place not in used:
                kind, _, id = who.partition(":")
                advice = f"Use an id from the column {kind} of grades.csv, or remove the row."
                yield Notice(
                    "unmatched", f'{place} was not applied: nobody has the {kind} "{id}". {advice}'
                )

    def _lost_edits_for(self, mark: Mark) -> list[LostEdit]:
        if not self.lost_edits:
            return []
        whos = [student_key(mark.student.id), *groups_of(mark)]
        keys = ((who, exercise) for who in whos for exercise in (mark.exercise, ""))
        return [each for key in keys for each in self._lost_by_target.get(key, ())]

    @cached_property
    def _lost_by_target(self) -> dict[tuple[str, str], list[LostEdit]]:
        """By whom each could touch, and the exercise. An empty exercise means any."""
        found: dict[tuple[str, str], list[LostEdit]] = {}
        for each in self.lost_edits:
            cells, exercise = each.edit.cells, ""
            with contextlib.suppress(UsageError, KeyError):
                exercise = exercise_of(ListRow("", cells, ""), self.context.course)
            names = [as_written(cells.get(key, "")) for key in ("student_id", "gradebook_id")]
            students = (s for name in names for s in self.context.roster.find(name).everyone)
            for who in {many_named(names[0]), *(student_key(s.id) for s in students)}:
                found.setdefault((who, exercise), []).append(each)
        return found


def _criteria(rules: Rules, course: Course, ids: Collection[str]) -> dict[str, list[Criterion]]:
    found: dict[str, list[Criterion]] = {id: [] for id in ids}
    for each in rules.by_hand:
        for id in [course.find(each.exercise)] if each.exercise else ids:
            if any(e.name.casefold() == each.name.strip().casefold() for e in found.get(id, ())):
                raise UsageError(f'by_hand has "{each.name}" twice for {id}. Keep only one.')
            found.get(id, []).append(Criterion(each.name.strip(), each.points))
    return found
