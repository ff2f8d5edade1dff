"""Finds whom each decision is for, and which maximum its points were written for."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from grader.classroom.concerns import Concern
from grader.classroom.decisions.files import Conflict, TeacherFiles
from grader.classroom.decisions.notes import Note, key_of, student_key
from grader.classroom.decisions.rows import Criteria, Decision, Kind, read_decisions
from grader.classroom.marks import Mark, MarkKey, Notice, Student
from grader.classroom.roster import Named, Roster
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.lms.names import plain_id
from grader.points import rounded, total


@dataclass(frozen=True)
class Context:
    """All that the teacher's files are read against."""

    course: Course
    points: Mapping[str, Fraction]
    """What the checks of each exercise can give."""
    assigned: Collection[str]
    roster: Roster
    notes: Sequence[Note]
    last_marks: Mapping[MarkKey, Mark]

    @cached_property
    def notes_for(self) -> Mapping[str, Sequence[Note]]:
        found = defaultdict(list)
        for note in self.notes:
            found[note.who].append(note)
        return dict(found)


class Decisions:
    """Making one raises UsageError for a row that is wrong, or that contradicts another."""

    def __init__(
        self, files: TeacherFiles, context: Context, criteria: Criteria, has_extra_credit: bool
    ) -> None:
        self._context, self._criteria = context, criteria
        self._has_extra_credit = has_extra_credit
        self._decisions: dict[tuple[str, str], list[Decision]] = {}
        """By whom they are for, and the exercise."""
        self._doubts: dict[str, list[tuple[Decision, Concern]]] = {}
        """The rows that may or may not be for each student, by the student's id."""
        self.notices: list[Notice] = []
        self.has_stray_extension = False
        assigned = context.assigned or context.points
        for each in read_decisions(files, context.course, criteria, assigned, self._applied_to):
            if each.exercise in criteria or each.kind == "extension":
                self._resolve(each)
            else:
                self._list_unapplied(each, f"{each.exercise} was not graded.")

    def __iter__(self) -> Iterator[Decision]:
        return (decision for own in self._decisions.values() for decision in own)

    def of(self, who: str, exercise: str) -> list[Decision]:
        return self._decisions.get((who, exercise), [])

    def of_student(self, mark: Mark) -> list[Decision]:
        return self.of(student_key(mark.student.id), mark.exercise)

    def deciding(self, mark: Mark, kind: Kind) -> Decision | None:
        """The override or extension that counts. A student's own comes before their team's."""
        rows = [*self.of_student(mark), *self.of(student_key(mark.student.id), "")]
        rivals = (each for each in rows if each.kind == kind)
        return min(rivals, key=lambda each: bool(each.team), default=None)

    def doubts_about(self, mark: Mark) -> Iterator[Concern]:
        for decision, concern in self._doubts.get(mark.student.id, ()):
            is_settled = decision.kind == "extension" and self.deciding(mark, "extension")
            if decision.exercise in ("", mark.exercise) and not is_settled:
                yield concern

    def maximum(self, exercise: str, criterion: str = "") -> Fraction:
        """Of the criterion, or else of the whole mark."""
        criteria = self._criteria[exercise]
        if criterion:
            return next(each.out_of for each in criteria if each.name == criterion)
        return self._context.points[exercise] + total(each.out_of for each in criteria)

    def _resolve(self, decision: Decision) -> None:
        if decision.is_for_many:
            self._add(decision)
            return
        named = self._context.roster.find(decision.typed_name)
        students, teams = named
        if len(students) == len(teams) == 1 and students[0] in teams[0].members:
            students, teams = self._student_or_team(decision, named)
        if len(students) + len(teams) != 1:
            self._list_unclear(decision, named)
            return
        for student in students:
            self._add(replace(decision, who=student_key(student.id)))
        for team in teams:
            for member in team.members:
                self._add(replace(decision, who=student_key(member.id), team=team.name))

    def _student_or_team(self, decision: Decision, named: Named) -> Named:
        """Settle an id that a team shares with one of its members.

        An extension is for the team, whose work has one time. Points are for the member.
        """
        if decision.kind == "extension":
            return Named([], named.teams)
        if decision.kind == "override" or (decision.kind == "remark" and decision.points):
            name = decision.typed_name
            concern = Concern(
                "unclear-decision" if decision.kind == "override" else "student-or-team",
                f'{decision.place}: "{name}" is both this team and one of its members, and only '
                f'that member got the points. Write "team:{name}" or "student:{name}" there.',
            )
            others = [each for each in named.teams[0].members if each not in named.students]
            self._doubt(decision, concern, others)
        return Named(named.students, [])

    def _list_unclear(self, decision: Decision, named: Named) -> None:
        name, fix = decision.typed_name, "Use an id of grades.csv."
        if named.students and named.teams:
            fix = f'Write "team:{name}" or "student:{name}".'
        problem = "could be several students" if named.everyone else "is nobody in this class"
        self._list_unapplied(decision, f'"{name}" {problem}. {fix}')
        if decision.points is not None or decision.kind == "extension":
            doubt = f'{decision.place}: "{name}" may or may not mean this student. {fix}'
            self._doubt(decision, Concern("unclear-decision", doubt), named.everyone)
            doubt = (
                f'{decision.place} was for this student, and "{name}" no longer names them. {fix}'
            )
            lost = [] if named.everyone else self._reached_earlier(decision)
            self._doubt(decision, Concern("unclear-decision", doubt), lost)

    def _reached_earlier(self, decision: Decision) -> list[Student]:
        """The students whom this row was applied to, as when a team has since been dissolved."""
        row = plain_id(decision.typed_name), key_of(decision)[1:]
        students = self._context.roster.students
        whos = (note.who for note in self._context.notes if (note.name, note.key[1:]) == row)
        return [students[id] for who in whos if (id := who.partition(":")[2]) in students]

    def _list_unapplied(self, decision: Decision, why: str) -> None:
        self.has_stray_extension |= decision.kind == "extension"
        self.notices.append(Notice("unmatched", f"{decision.place} was not applied: {why}"))

    def _doubt(self, decision: Decision, concern: Concern, students: Sequence[Student]) -> None:
        for student in students:
            self._doubts.setdefault(student.id, []).append((decision, concern))

    def _add(self, decision: Decision) -> None:
        if decision.kind in ("override", "criterion") and decision.points is not None:
            decision = replace(decision, out_of=self._written_for(decision))
        others = self._decisions.setdefault((decision.who, decision.exercise), [])
        for other in others:
            if (other.subject, bool(other.team)) == (decision.subject, bool(decision.team)):
                _check_against(decision, other)
        others.append(decision)

    def _written_for(self, decision: Decision) -> Fraction:
        """The maximum that the row states, else the one that its points had when first read."""
        now, points = self.maximum(decision.exercise, decision.criterion), decision.points or 0
        choices = [decision.out_of] if decision.out_of else [self._maximum_then(decision), now]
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

    def _maximum_then(self, decision: Decision) -> Fraction | None:
        """A new comment or reason does not make the points new."""
        key = key_of(decision)
        for note in self._context.notes_for.get(decision.who, ()):
            if note.key[:4] == key[:4] and (note.has_row or note.key == key):
                return note.out_of
        last = self._context.last_marks.get((decision.who.partition(":")[2], decision.exercise))
        return last.max_score if last and decision.kind == "override" else None

    def _applied_to(self, decision: Decision) -> set[str]:
        """The exercises that earlier runs have applied this row to."""
        students, content = self._context.roster.find(decision.typed_name), key_of(decision)[2:]
        return {
            note.exercise
            for student in students.everyone
            for note in self._context.notes_for.get(student_key(student.id), ())
            if note.key[2:] == content
        }


def _check_against(new: Decision, old: Decision) -> None:
    """Both are for the same student or group, and on the same subject."""
    is_same = (new.points, new.text, new.until) == (old.points, old.text, old.until)
    if new.kind in ("override", "extension") and not is_same:
        raise Conflict(
            f"{new.place}: {new.typed_name} already has another row for this, at {old.place}. "
            "Keep only one."
        )
    both_give_points = None not in (new.points, old.points)
    if new.kind == "criterion" and both_give_points and new.points != old.points:
        raise Conflict(
            f"{new.place}: {new.typed_name} already has points for {new.criterion}, at "
            f"{old.place}. Keep only one."
        )
    if new.kind == "remark" and is_same and new.points and new.text:
        raise UsageError(
            f"{new.place}: this repeats {old.place}, and would count twice. "
            "Remove one, or add their points up in one row."
        )
