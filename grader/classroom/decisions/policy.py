"""Parses the teacher's policy.yaml and CSV files together, and applies them to marks."""

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from grader.classroom.by_hand import Criterion
from grader.classroom.decisions.covered_work import Notes, SeenWork, group_keys, student_key
from grader.classroom.decisions.edits import LostEdit, lost_edits, open_conflicts, work_on_page
from grader.classroom.decisions.files import POLICY_FILE, Cells, ListRow, TeacherFiles, row_text
from grader.classroom.decisions.lateness import Lateness
from grader.classroom.decisions.points import PointsApplier
from grader.classroom.decisions.resolving import DecisionContext, Decisions
from grader.classroom.decisions.rows import exercise_of, group_key_in
from grader.classroom.decisions.rubric import item_key
from grader.classroom.decisions.rules import FORMAT, Rules
from grader.classroom.decisions.submitted import SubmittedTimes
from grader.classroom.marks import Mark, Notice
from grader.classroom.needs_attention import Concern
from grader.course import yamlfile
from grader.errors import UsageError
from grader.lms.tables import unescape_formula

_LOST_EDIT_FIX = (
    "A spreadsheet may have saved an older copy. Choose in `grade review`, or run again with "
    "--restore-edits to make the edit again, or with --drop-edits to keep the file as it is."
)


class Policy:
    """All of the teacher's rules and decisions for one marks folder."""

    def __init__(self, files: TeacherFiles, context: DecisionContext) -> None:
        """Parse policy.yaml and the teacher's CSV files.

        Raise UsageError for any error in them, so that it is found before grading.
        """
        self.files = files
        self.context = context
        course, path = context.course, files.folder / POLICY_FILE
        self.rules = rules = parse_rules(path, files.contents[POLICY_FILE])
        try:
            own_dates = {course.find(each.exercise): each.due for each in rules.exercises}
            self.criteria = _criteria(rules, context)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        self.decisions = Decisions(files, context, self.criteria, rules.extra_credit)
        dates = {id: own_dates.get(id, rules.due) for id in context.points}
        self.lateness = Lateness(rules, dates, self.decisions, context.roster)
        self.submitted = SubmittedTimes(self.decisions, context.times, self.lateness)
        self.lost_edits = lost_edits(files)

    def points_applier(self, seen: SeenWork) -> PointsApplier:
        """Return the object that applies the teacher's points to marks.

        It can be made only after grading, because it needs to know which work the teacher could see
        (`seen`) when they wrote each new row of their CSV files.
        """
        notes = Notes(self.context.notes, self.decisions, seen, work_on_page(self.files))
        return PointsApplier(self.decisions, notes, self.rules.extra_credit)

    def gives_points_to(self, mark: Mark) -> bool:
        """Return whether the teacher gave this student or their team points for this exercise.

        That is so if they have a row in overrides.csv, or a row with points in adjustments.csv.
        """
        own = self.decisions.of_student(mark)
        return any(each.kind == "override" or each.points for each in own)

    def with_decisions(self, mark: Mark, applier: PointsApplier) -> Mark:
        """Return the mark with the teacher's decisions applied.

        Points by hand are added first, and the score is limited to its range. Then the late penalty
        is subtracted. A score in overrides.csv replaces the result of all that.
        """
        if doubts := tuple(self.decisions.doubts_about(mark)):
            mark = replace(mark, concerns=(*mark.concerns, *doubts))
        mark = applier.with_points_by_hand(mark, self.criteria[mark.exercise])
        mark = applier.with_override(self.lateness.with_penalty(mark))
        if about_edits := self._concerns_about_edits(mark):
            mark = replace(mark, concerns=(*about_edits, *mark.concerns))
        return mark

    @property
    def revealed(self) -> frozenset[str]:
        """Return the exercises for which students' reports show what the hidden checks found.

        Nothing is revealed while any student may still hand in, since a classmate could pass their
        report on.
        """
        if not self.rules.reveal or self.lost_edits:  # A lost row may be an extension.
            return frozenset()
        return frozenset(id for id in self.criteria if not self.lateness.open_until(id))

    def notices_on(self, marks: Collection[Mark], applier: PointsApplier) -> Iterator[Notice]:
        """Yield items for the teacher's "Needs attention" list.

        They are those about these marks, and all others that depend on policy.yaml or the teacher's
        CSV files, such as one about a row that names nobody.
        """
        for mark in marks:
            yield from mark.notices()
        yield from dict.fromkeys(self.decisions.notices)
        yield from self._unused_rows(marks, applier)
        if self.lost_edits:
            reported = {concern for mark in marks for concern in mark.concerns}
            for concern in map(_concern_about, self.lost_edits):
                if concern not in reported:
                    yield Notice("decision", concern.message)
        yield from self.lateness.notices_on_unknown(marks)
        if self.rules.reveal:
            for exercise in self.criteria:
                if until := self.lateness.open_until(exercise):
                    why = f"work for {exercise} may come in until {until:%Y-%m-%d %H:%M}"
                    yield Notice("decision", f'"reveal" waits: {why}. Run this again after that.')

    def _unused_rows(self, marks: Collection[Mark], applier: PointsApplier) -> Iterator[Notice]:
        """Yield a message for each adjustments.csv row whose `group:` or `mistake:` has nobody."""
        rows = {each.place: each.who for each in self.decisions if each.is_for_group_or_mistake}
        if not rows:
            return
        present = {who for mark in marks for who in group_keys(mark)}
        used = {each.place for mark in marks for each in applier.decisions_for(mark)}
        for place, who in rows.items():
            if who not in present and place not in used:
                kind, _, id = who.partition(":")
                advice = f"Use an id from the column {kind} of grades.csv, or remove the row."
                yield Notice(
                    "unmatched", f'{place} was not applied: nobody has the {kind} "{id}". {advice}'
                )

    def _concerns_about_edits(self, mark: Mark) -> list[Concern]:
        """Return a concern for each lost edit and conflict of a merge that affects a mark."""
        if not self._edit_concerns:
            return []
        items = (f"item:{item_key(each.item)}" for _, each in mark.hand.all_remarks if each.item)
        whos = [student_key(mark.student.id), *group_keys(mark), *items]
        keys = ((who, exercise) for who in whos for exercise in (mark.exercise, ""))
        concerns = (each for key in keys for each in self._edit_concerns.get(key, ()))
        is_overridden = mark.override is not None
        return [each for each in concerns if each.kind == "lost-edit" or not is_overridden]

    @cached_property
    def _edit_concerns(self) -> dict[tuple[str, str], list[Concern]]:
        """Return a concern for each lost edit and each conflict of a merge, by whom it affects.

        Each key is a target such as `student:ID` or `item:NAME`, and an exercise id. An empty id
        means any exercise.
        """
        rows: list[tuple[Cells, Concern]] = [
            (each.edit.cells, _concern_about(each)) for each in self.lost_edits
        ]
        for merged, rival in open_conflicts(self.files):
            if not merged["criterion"]:  # Points for a criterion are compared in any case.
                both = f"`{row_text(merged)}` and `{row_text(rival)}`"
                message = f"{both} were both written in place of one row. Remove or change one."
                rows.append((merged, Concern("markers-differ", message)))
        found: dict[tuple[str, str], list[Concern]] = {}
        for cells, concern in rows:
            exercise = ""
            with contextlib.suppress(UsageError, KeyError):
                exercise = exercise_of(ListRow("", cells, ""), self.context.course)
            for who in self._targets_of(cells):
                found.setdefault((who, exercise), []).append(concern)
        return found

    def _targets_of(self, cells: Cells) -> set[str]:
        """Return keys such as `student:ID` for all whom a row of any CSV file could be about."""
        if "student_id" not in cells:
            return {f"item:{item_key(cells['item'])}"}
        names = [unescape_formula(cells.get(key, "")) for key in ("student_id", "gradebook_id")]
        students = (s for name in names for s in self.context.roster.find(name).everyone)
        return {group_key_in(names[0]), *(student_key(s.id) for s in students)}


def _concern_about(lost: LostEdit) -> Concern:
    return Concern("lost-edit", f"{lost.description} {_LOST_EDIT_FIX}")


@lru_cache(maxsize=2)
def parse_rules(path: Path, data: bytes | None) -> Rules:
    """Parse the contents of policy.yaml. None stands for a file that could not be read."""
    if data is None:
        return yamlfile.read(path, Rules, FORMAT)  # This raises the error.
    return yamlfile.parse(data, str(path), Rules, FORMAT) if data else Rules()


def _criteria(rules: Rules, context: DecisionContext) -> dict[str, list[Criterion]]:
    """Return the criteria to mark by hand for each exercise: its own, and those of policy.yaml.

    If both have one of the same name, the policy's counts. Raise UsageError if the policy has two.
    """
    course, ids = context.course, context.points
    found: dict[str, list[Criterion]] = {id: [] for id in ids}
    for rule in rules.by_hand:
        name = rule.name.strip()
        exercises = [course.find(rule.exercise)] if rule.exercise else ids
        for id in exercises:
            if id not in found:
                continue
            if any(each.name.casefold() == name.casefold() for each in found[id]):
                raise UsageError(f'by_hand has "{rule.name}" twice for {id}. Keep only one.')
            found[id].append(Criterion(name, rule.points))
    for id, of_policy in found.items():
        own = (Criterion(each.name.strip(), each.points) for each in context.by_hand.get(id, ()))
        found[id] = list({each.name.casefold(): each for each in (*own, *of_policy)}.values())
    return found
