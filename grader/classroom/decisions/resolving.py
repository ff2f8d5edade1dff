"""Finds which students each row of the teacher's CSV files is for.

For a row that gives points, it also finds the maximum that the teacher gave them out of.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from grader.classroom.decisions.covered_work import Note, note_key, student_key
from grader.classroom.decisions.files import RUBRIC, RowConflict, TeacherFiles, row_text
from grader.classroom.decisions.rows import (
    TIME_KINDS,
    Criteria,
    Decision,
    DecisionKind,
    read_decisions,
)
from grader.classroom.decisions.rubric import Rubric, parse_points_and_comment
from grader.classroom.marks import GivenTime, Mark, MarkKey, Notice, Student
from grader.classroom.needs_attention import Concern
from grader.classroom.students.roster import NameMatches, Roster
from grader.course.catalogue import Course
from grader.course.model import HandCriterion
from grader.errors import UsageError
from grader.lms.names import normalise_id
from grader.points import rounded, total


@dataclass(frozen=True)
class DecisionContext:
    """The facts from `grade batch` that are needed to interpret the teacher's CSV files."""

    course: Course
    points: Mapping[str, Fraction]
    """The maximum score of each graded exercise's checks, by the exercise's id."""
    assigned: Collection[str]
    """The ids of the exercises that every student must do."""
    roster: Roster
    notes: Sequence[Note]
    """The stored notes, which say what work each decision of earlier runs covers."""
    last_marks: Mapping[MarkKey, Mark]
    times: Sequence[GivenTime] = ()
    """The times that submitted.csv gave to work in earlier runs."""
    by_hand: Mapping[str, Sequence[HandCriterion]] = field(default_factory=dict)
    """The criteria that each exercise itself sets, by its id."""

    @cached_property
    def notes_for(self) -> Mapping[str, Sequence[Note]]:
        """Return the stored notes on earlier decisions, by their target, such as `student:ID`."""
        found = defaultdict(list)
        for note in self.notes:
            found[note.who].append(note)
        return dict(found)


class Decisions:
    """All decisions in the teacher's CSV files, indexed by whom they are for and by exercise.

    The constructor raises UsageError for a row that is invalid, or that contradicts another.
    """

    def __init__(
        self,
        files: TeacherFiles,
        context: DecisionContext,
        criteria: Criteria,
        has_extra_credit: bool,
    ) -> None:
        self._context, self._criteria = context, criteria
        self._has_extra_credit = has_extra_credit
        self._decisions: dict[tuple[str, str], list[Decision]] = {}
        """The decisions, by their `who` and their exercise."""
        self._doubts: dict[str, list[tuple[Decision, Concern]]] = {}
        """The rows that may or may not be for each student, with a concern for each, by student id.
        """
        self.notices: list[Notice] = []
        self.has_unmatched_extension = False
        """Whether an extension names no clear student. Missing work then gets no zero yet."""
        assigned = context.assigned or context.points
        self.rubric = Rubric(files.rows(RUBRIC))
        self.clashes = 0
        """How many rows give a criterion other points than an earlier row, or repeat a remark."""
        course = context.course
        for each in read_decisions(
            files, self.rubric, course, criteria, assigned, self._applied_to
        ):
            if each.item:
                self._report_unused_cells(each)
            if each.exercise in criteria or each.kind in TIME_KINDS:
                self._resolve(each)
            else:
                self._report_unapplied(each, f"{each.exercise} was not graded.")

    def __iter__(self) -> Iterator[Decision]:
        return (decision for own in self._decisions.values() for decision in own)

    def of(self, who: str, exercise: str) -> list[Decision]:
        """Return the decisions for an exercise and a `who`, such as `student:ID` or `group:ID`."""
        return self._decisions.get((who, exercise), [])

    def of_student(self, mark: Mark) -> list[Decision]:
        """Return the decisions for the mark's student or their team, for the mark's exercise."""
        return self.of(student_key(mark.student.id), mark.exercise)

    def in_effect(self, mark: Mark, kind: DecisionKind) -> Decision | None:
        """Return a mark's override, extension or time of submission (`kind`), or None.

        A student's own row wins over their team's row.
        """
        rows = [*self.of_student(mark), *self.of(student_key(mark.student.id), "")]
        rivals = (each for each in rows if each.kind == kind)
        return min(rivals, key=lambda each: bool(each.team), default=None)

    def doubts_about(self, mark: Mark) -> Iterator[Concern]:
        """Yield a warning for each of the teacher's CSV rows that might be meant for this mark.

        These are the rows that do not name one student or team clearly.
        """
        for decision, concern in self._doubts.get(mark.student.id, ()):
            has_clear_extension = decision.kind == "extension" and self.in_effect(mark, "extension")
            if decision.exercise in ("", mark.exercise) and not has_clear_extension:
                yield concern

    def maximum(self, exercise: str, criterion: str = "") -> Fraction:
        """Return the maximum points of a criterion that is marked by hand, such as style.

        If none is named, return the exercise's maximum: the sum of its checks' and criteria's
        points.
        """
        criteria = self._criteria[exercise]
        if criterion:
            return next(each.out_of for each in criteria if each.name == criterion)
        return self._context.points[exercise] + total(each.out_of for each in criteria)

    def _resolve(self, decision: Decision) -> None:
        """Store a copy of a decision for each student that its CSV row names.

        If it is unclear whom the row names, add a message for the teacher instead.
        """
        if decision.is_for_group_or_mistake:
            self._add(decision)
            return
        named = self._context.roster.find(decision.typed_name)
        students, teams = named
        if len(students) == len(teams) == 1 and students[0] in teams[0].members:
            students, teams = self._student_or_team(decision, named)
        if len(students) + len(teams) != 1:
            self._report_unclear(decision, named)
            return
        for student in students:
            self._add(decision._replace(who=student_key(student.id)))
        for team in teams:
            for member in team.members:
                self._add(decision._replace(who=student_key(member.id), team=team.name))

    def _student_or_team(self, decision: Decision, named: NameMatches) -> NameMatches:
        """Choose between a team and one of its members, if a CSV row's id could mean both.

        An extension or a time is for the team, because the team's work has one time. Points are
        for the member.
        """
        if decision.kind in TIME_KINDS:
            return NameMatches([], named.teams)
        if decision.kind == "override" or (decision.kind == "remark" and decision.points):
            name = decision.typed_name
            concern = Concern(
                "unclear-decision" if decision.kind == "override" else "student-or-team",
                f'{decision.place}: "{name}" is both this team and one of its members, and only '
                f'that member got the points. Write "team:{name}" or "student:{name}" there.',
            )
            others = [each for each in named.teams[0].members if each not in named.students]
            self._add_doubt(decision, concern, others)
        return NameMatches(named.students, [])

    def _report_unclear(self, decision: Decision, named: NameMatches) -> None:
        """Tell the teacher about a CSV row that names nobody, or several people.

        The marks of the students whom it might mean are held back from the gradebook, unless the
        row has only a comment.
        """
        name, fix = decision.typed_name, "Use an id of grades.csv."
        if named.students and named.teams:
            fix = f'Write "team:{name}" or "student:{name}".'
        problem = "could be several students" if named.everyone else "is nobody in this class"
        self._report_unapplied(decision, f'"{name}" {problem}. {fix}')
        if not decision.gives_points and decision.kind not in TIME_KINDS:
            return
        if named.everyone:
            students = named.everyone
            doubt = f'{decision.place}: "{name}" may or may not mean this student.'
        else:
            students = self._earlier_students(decision)
            doubt = f'{decision.place} was for this student, and "{name}" no longer names them.'
        self._add_doubt(decision, Concern("unclear-decision", f"{doubt} {fix}"), students)

    def _earlier_students(self, decision: Decision) -> list[Student]:
        """Return the students to whom earlier runs applied this decision's CSV row.

        They may be the members of a team that no longer exists.
        """
        row = normalise_id(decision.typed_name), note_key(decision)[1:]
        students = self._context.roster.students
        whos = (note.who for note in self._context.notes if (note.name, note.key[1:]) == row)
        return [students[id] for who in whos if (id := who.partition(":")[2]) in students]

    def _report_unapplied(self, decision: Decision, why: str) -> None:
        if decision.kind == "extension":
            self.has_unmatched_extension = True
        self.notices.append(Notice("unmatched", f"{decision.place} was not applied: {why}"))

    def _report_unused_cells(self, decision: Decision) -> None:
        """Tell the teacher if a row that gives an item also has other points or another comment."""
        row = decision.row
        if decision.doubt or not (row["points"] or row["comment"]):
            return
        points, _, comment = parse_points_and_comment(row)
        if points not in (None, decision.points) or comment not in ("", decision.text):
            message = (
                f'{row.place} gives the item "{decision.item}", so its own points and comment are '
                "not used. Put them in a row of their own."
            )
            self.notices.append(Notice("decision", message))

    def _add_doubt(self, decision: Decision, concern: Concern, students: Sequence[Student]) -> None:
        for student in students:
            self._doubts.setdefault(student.id, []).append((decision, concern))

    def _add(self, decision: Decision) -> None:
        """Store a decision whose target, such as a student, has been looked up.

        Raise UsageError if it gives another override or time than an earlier row.
        """
        if decision.kind == "override" or decision.sets_criterion:
            decision = decision._replace(out_of=self._written_for(decision))
        others = self._decisions.setdefault((decision.who, decision.exercise), [])
        for other in others:
            if (other.subject, bool(other.team)) == (decision.subject, bool(decision.team)):
                decision = self._checked_against(decision, other)
        others.append(decision)

    def _checked_against(self, new: Decision, old: Decision) -> Decision:
        """Return the decision `new`, with a doubt if it repeats `old` and would count twice.

        The two must be for the same target, such as a student, and about the same thing. Raise
        UsageError if they give different overrides or times. Different points for a criterion are
        only counted here: `points.py` holds that mark back, unless the rows are for different work.
        """
        is_same = (new.points, new.text, new.until) == (old.points, old.text, old.until)
        if new.kind in ("override", *TIME_KINDS) and not is_same:
            raise RowConflict(
                f"{new.place}: {new.typed_name} already has another row for this, at {old.place}. "
                "Keep only one."
            )
        if new.sets_criterion and old.sets_criterion and new.points != old.points:
            self.clashes += 1
        is_repeat = is_same and (new.code_file, new.line) == (old.code_file, old.line)
        if is_repeat and new.kind == "remark" and new.points and new.text and not new.item:
            self.clashes += 1
            doubt = (
                f"`{row_text(new.row.cells)}` repeats {old.place}, and would count twice. "
                "Remove one, or add their points up in one row."
            )
            return new._replace(doubt=doubt)
        return new

    def _written_for(self, decision: Decision) -> Fraction:
        """Return the maximum that the teacher gave a CSV row's points out of.

        That is the maximum in the row itself ("8 of 10"), else the one when the row was first read,
        else the current one. Raise UsageError if the points are above it without extra credit.
        """
        now = self.maximum(decision.exercise, decision.criterion)
        points = decision.points or 0
        choices = (
            [decision.out_of] if decision.out_of else [self._maximum_when_written(decision), now]
        )
        for choice in filter(None, choices):
            if points <= choice or decision.doubt:
                return choice
        if self._has_extra_credit:
            return choices[0] or now
        raise UsageError(
            f"{decision.place}: {rounded(Fraction(points))} is more than the "
            f"{rounded(decision.out_of or now)} points of {decision.exercise}. "
            "Give the exercise's points: they are scaled to the gradebook afterwards."
        )

    def _maximum_when_written(self, decision: Decision) -> Fraction | None:
        """Return the maximum that applied when the teacher wrote these points, or None if unknown.

        Points still count as the same ones if only their comment or reason has changed.
        """
        key = note_key(decision)
        for note in self._context.notes_for.get(decision.who, ()):
            is_same_but_for_text = note.key[:4] == key[:4]
            if is_same_but_for_text and (note.has_row or note.key == key):
                return note.out_of
        last = self._context.last_marks.get((decision.student_id, decision.exercise))
        return last.max_score if last and decision.kind == "override" else None

    def _applied_to(self, decision: Decision) -> set[str]:
        """Return the ids of the exercises to which earlier runs applied this decision's CSV row."""
        named = self._context.roster.find(decision.typed_name)
        content = note_key(decision)[2:]  # The subject, points and text.
        return {
            note.exercise
            for student in named.everyone
            for note in self._context.notes_for.get(student_key(student.id), ())
            if note.key[2:] == content
        }
