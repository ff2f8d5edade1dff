"""The list of all students in the class, with one id for each student.

Downloads, gradebook rows, teams and the teacher's CSV files may all name a student differently.
`roster_building.py` resolves those names once. Later steps know a student only by `Student.id`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grader.classroom.marks import Notice, Student
from grader.classroom.students.name_index import NameIndex
from grader.lms.downloads import Sender
from grader.lms.gradebooks import Gradebook, GradebookRow
from grader.lms.names import normalise_id

_PREFIXED = re.compile(r"(?i)(?P<kind>student|team)\s*:\s*(?P<name>.+)", re.DOTALL)


@dataclass(frozen=True)
class Team:
    """Students who handed in one piece of work together. `id` is their id in the download."""

    id: str
    name: str
    members: tuple[Student, ...]
    is_listed: bool
    """Whether matches.csv defines the team. If the gradebook does, no output shows the team's id.
    """


class NameMatches(NamedTuple):
    """All the students and teams that a typed name could mean. A clear name has one match."""

    students: list[Student]
    teams: list[Team]

    @property
    def everyone(self) -> list[Student]:
        """Return the matching students, and all members of the matching teams."""
        return [*self.students, *(member for team in self.teams for member in team.members)]


@dataclass
class Roster:
    """All students of the class, each linked to their work and to their gradebook row."""

    book: Gradebook | None
    students: dict[str, Student] = field(default_factory=dict)
    """All students, by id."""
    senders: dict[str, Sender] = field(default_factory=dict)
    """The sender whose work counts for each student, by student id. Some students have none."""
    rows: dict[str, GradebookRow] = field(default_factory=dict)
    """Each student's row in the gradebook, by the student's id."""
    submitters: dict[str, GradebookRow] = field(default_factory=dict)
    """The gradebook row of the person who handed the work in, by sender id, if that is known."""
    team_rows: dict[str, list[GradebookRow]] = field(default_factory=dict)
    """The rows of the current members of each team that the gradebook defines, by sender id."""
    teams: list[Team] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    """For each student who may have the wrong work, by id: a message that says why."""
    displaced: set[str] = field(default_factory=set)
    """The ids of the senders whose work counts for nobody, because other work has replaced it."""
    notices: list[Notice] = field(default_factory=list)
    all_matched: bool = True
    """Whether all work was matched to gradebook rows. Otherwise no missing work gets a zero."""
    _found: dict[str, NameMatches] = field(default_factory=dict)
    """A cache for `find`. The review looks every row's student up again at each save."""

    @cached_property
    def students_of(self) -> dict[str, list[Student]]:
        """Return the students who get the mark for each piece of work, by its download id."""
        found: dict[str, list[Student]] = {}
        for id, sender in self.senders.items():
            found.setdefault(sender.id, []).append(self.students[id])
        return found

    def row_of_work(self, student_id: str) -> GradebookRow | None:
        """Return the gradebook row that says when a student's work was handed in.

        That may be the row of the partner who handed it in.
        """
        sender, row = self.senders.get(student_id), self.rows.get(student_id)
        if sender is None or row is None:
            return None if student_id in self.doubts else row
        rows = self.team_rows.get(sender.id, [self.submitters.get(sender.id, row)])
        return row if row in rows else next(iter(rows), None)

    def find(self, text: str) -> NameMatches:
        """Return the students and teams that an id or name in the teacher's files could mean.

        If a student and a team have the same id, the teacher can write `student:ID` or `team:ID`.
        """
        if text not in self._found:
            self._found[text] = self._look_up(text)
        return self._found[text]

    def _look_up(self, text: str) -> NameMatches:
        students, teams = self._indexes
        named = NameMatches(students.find(text), teams.find(text))
        if named.students:
            rivals = [team for team in named.teams if _may_be_meant(team, text, named.students)]
            named = NameMatches(named.students, rivals)
        if named.everyone or not (found := _PREFIXED.fullmatch(text)):
            return named
        if found["kind"].lower() == "student":
            return NameMatches(students.find(found["name"]), [])
        return NameMatches([], teams.find(found["name"]))

    def unambiguous_id_of(self, student: Student) -> str:
        """Return a `student_id` for the teacher's files that means this student and nobody else."""
        return student.id if self.find(student.id) == ([student], []) else f"student:{student.id}"

    def new_ids(self, earlier: Iterable[Student]) -> dict[str, str]:
        """Return a map from old id to new id, for students whose id has changed since an earlier
        run.

        A student has the gradebook's id until they hand in work, and then has the download's id.
        """
        by_row = {row.id: id for id, row in self.rows.items()}
        by_sender = {old: id for id, each in self.senders.items() for old in each.merged_ids}
        found = {}
        for student in earlier:
            if student.id in self.students:
                continue
            row_id = student.gradebook_ids[0] if student.gradebook_ids else ""
            if new_id := by_row.get(row_id) or by_sender.get(student.id):
                found[student.id] = new_id
        return found

    @cached_property
    def _indexes(self) -> tuple[NameIndex[Student], NameIndex[Team]]:
        students, teams = NameIndex[Student](), NameIndex[Team]()
        for id, student in self.students.items():
            sender = None if student.team else self.senders.get(id)
            other_ids = (*student.gradebook_ids, *(sender.ids if sender else ()))
            students.add(student, id, student.name, other_ids)
        for team in self.teams:
            names = [set(self.rows[each.id].teams) for each in team.members if self.rows]
            teams.add(team, team.id, team.name, set.intersection(*names) if names else ())
        return students, teams


def _may_be_meant(team: Team, text: str, students: Sequence[Student]) -> bool:
    """Return whether the teacher could mean the team by a text that also matches these students."""
    if normalise_id(text) == normalise_id(team.id):
        return team.is_listed  # Otherwise the teacher has not seen that id as the team's.
    return not set(students) & set(team.members)  # Work may be filed under a member's name.
