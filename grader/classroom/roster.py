"""The whole class, with one id for each student.

Downloads, gradebook rows, teams and the teacher's rows all have their own names for a student.
`roster_building.py` resolves them, once. Later steps know a student by `Student.id` alone.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grader.classroom.marks import Notice, Student
from grader.classroom.name_index import NameIndex
from grader.lms.downloads import Sender
from grader.lms.gradebooks import Gradebook, Row
from grader.lms.names import plain_id

_PREFIXED = re.compile(r"(?i)(?P<kind>student|team)\s*:\s*(?P<name>.+)", re.DOTALL)


@dataclass(frozen=True)
class Team:
    id: str
    name: str
    members: tuple[Student, ...]
    is_listed: bool
    """Whether matches.csv makes it. Otherwise the gradebook does, and no output shows its id."""


class Named(NamedTuple):
    """All that a teacher's text could mean. It is clear only if there is just one."""

    students: list[Student]
    teams: list[Team]

    @property
    def everyone(self) -> list[Student]:
        return [*self.students, *(member for team in self.teams for member in team.members)]


@dataclass
class Roster:
    book: Gradebook | None
    students: dict[str, Student] = field(default_factory=dict)
    """Everyone, by their id."""
    senders: dict[str, Sender] = field(default_factory=dict)
    """Whose work counts for each student, by the student's id. Some students have none."""
    rows: dict[str, Row] = field(default_factory=dict)
    """Each student's row in the gradebook, by the student's id."""
    submitters: dict[str, Row] = field(default_factory=dict)
    """The row of whoever handed work in, by the sender's id, where the download tells that."""
    team_rows: dict[str, list[Row]] = field(default_factory=dict)
    """The rows that the gradebook now has in each of its teams, by the sender's id."""
    teams: list[Team] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    """Why it is not sure which work is a student's, by the student's id."""
    displaced: set[str] = field(default_factory=set)
    """The ids of the senders whose work counts for nobody, since other work has its place."""
    notices: list[Notice] = field(default_factory=list)
    all_matched: bool = True

    @cached_property
    def students_of(self) -> dict[str, list[Student]]:
        """Who gets the mark for each sender's work, by the sender's id."""
        found: dict[str, list[Student]] = {}
        for id, sender in self.senders.items():
            found.setdefault(sender.id, []).append(self.students[id])
        return found

    def row_of_work(self, student_id: str) -> Row | None:
        """The row that says when a student's work came. A partner may have handed it in."""
        sender, row = self.senders.get(student_id), self.rows.get(student_id)
        if sender is None or row is None:
            return None if student_id in self.doubts else row
        rows = self.team_rows.get(sender.id, [self.submitters.get(sender.id, row)])
        return row if row in rows else next(iter(rows), None)

    def find(self, text: str) -> Named:
        """`student:ID` and `team:ID` settle which is meant where both have the same id."""
        students, teams = self._indexes
        named = Named(students.find(text), teams.find(text))
        if named.students:
            rivals = [team for team in named.teams if _may_be_meant(team, text, named.students)]
            named = Named(named.students, rivals)
        if named.everyone or not (found := _PREFIXED.fullmatch(text)):
            return named
        if found["kind"].lower() == "student":
            return Named(students.find(found["name"]), [])
        return Named([], teams.find(found["name"]))

    def clear_name_of(self, student: Student) -> str:
        """What to write in a row that is for this student, and for nobody else."""
        return student.id if self.find(student.id) == ([student], []) else f"student:{student.id}"

    def new_ids(self, earlier: Iterable[Student]) -> dict[str, str]:
        """The present id of each student who had another in an earlier run.

        A student has the gradebook's id until they hand in work, and then the download's.
        """
        by_row = {row.id: id for id, row in self.rows.items()}
        by_sender = {old: id for id, each in self.senders.items() for old in each.merged_ids}
        found = {}
        for student in (each for each in earlier if each.id not in self.students):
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
            names = [set(self.rows[each.id].teams) for each in team.members]
            teams.add(team, team.id, team.name, set.intersection(*names))
        return students, teams


def _may_be_meant(team: Team, text: str, students: Sequence[Student]) -> bool:
    """Whether a text that names both a team and these students could be for the team."""
    if plain_id(text) == plain_id(team.id):
        return team.is_listed  # Otherwise the teacher has not seen that id as the team's.
    return not set(students) & set(team.members)  # Work may be filed under a member's name.
