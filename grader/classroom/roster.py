"""The whole class, with one id for each student.

Downloads, gradebook rows, teams and the teacher's rows all have their own names for a student.
They are resolved here, once. All later steps know a student by `Student.id` alone.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grader.classroom.decisions.files import MATCHES, ListRow
from grader.classroom.marks import Notice, Student
from grader.classroom.matching import Matching, match
from grader.classroom.name_index import NameIndex
from grader.errors import UsageError
from grader.lms.downloads import Delivery, Sender
from grader.lms.gradebooks import Gradebook, Row
from grader.lms.names import is_same_name, plain_id
from grader.lms.row_index import Evidence, RowIndex
from grader.lms.systems import system_named
from grader.lms.tables import as_written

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
        sender = self.senders.get(student_id)
        row = self.rows.get(student_id)
        return self.submitters.get(sender.id, row) if sender and row else row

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


def take_roster(
    deliveries: Mapping[Sender, Sequence[Delivery]],
    book: Gradebook | None,
    matches: Sequence[ListRow],
) -> Roster:
    """`matches` are the rows of matches.csv. Raises UsageError for one that names nobody."""
    roster = Roster(book)
    if book is None:
        for sender in deliveries:
            _add(roster, Student(sender.id, sender.name, sender.system), sender, None)
        if matches:
            unused = f"{MATCHES} was not applied: it needs --gradebook."
            roster.notices.append(Notice("unmatched", unused))
        return roster
    index = RowIndex(book.rows)
    told = _told(matches, deliveries, index, roster.notices)
    without_work = {sender.id for sender, own in deliveries.items() if not own}
    earlier_members = {
        sender.id: own[0].members
        for sender, own in deliveries.items()
        if own and own[0].members and sender.id not in told
    }
    matching = match(deliveries, book, index, told, without_work, earlier_members)
    senders = [sender for sender in deliveries if sender.id not in matching.displaced]
    teams = [sender for sender in senders if _is_team(sender, matching, sender.id in told)]
    # Single senders come first, since each keeps the id that the download gives them.
    for sender in sorted(set(senders) - set(teams), key=lambda each: each.id):
        _add_single(roster, sender, matching, sender.id in told)
    for sender in teams:
        name = sender.name or sender.id
        members = [_add_row(roster, book, row, sender, name) for row in matching.rows[sender.id]]
        roster.teams.append(Team(sender.id, name, tuple(members), sender.id in told))
    placed = {*roster.rows.values(), *matching.contested}
    for row in book.rows:
        if row not in placed and not row.is_dummy:
            _add_row(roster, book, row, None, "")
    roster.submitters = dict(_submitters(senders, matching))
    student_ids = {row: id for id, row in roster.rows.items()}
    doubts = matching.doubts | dict(_left_out_submitters(roster, told))
    roster.doubts = {student_ids[row]: why for row, why in doubts.items() if row in student_ids}
    for id, row in matching.displaced.items():
        roster.displaced.add(id)
        if id not in without_work:
            roster.notices.append(_displaced(id, roster, student_ids[row]))
    return roster


def _submitters(senders: Iterable[Sender], matching: Matching) -> Iterator[tuple[str, Row]]:
    for sender in senders:
        evidence, rows = matching.found[sender.id]
        if not rows:  # A second drop box may give the same student another id.
            given = matching.rows.get(sender.id, ())
            rows = [row for row in given if is_same_name(row.name, sender.name)]
        elif evidence == Evidence.TEAM:
            continue
        if len(rows) == 1:
            yield sender.id, rows[0]


def _displaced(sender_id: str, roster: Roster, student_id: str) -> Notice:
    counted, row = roster.senders[student_id].id, roster.rows[student_id]
    message = (
        f"This student's own work, {sender_id}, does not count, since {MATCHES} gives them that of "
        f'{counted}. To count their own, replace that row with "{sender_id},{row.id}".'
    )
    return Notice("unmatched", message, roster.students[student_id])


def teams_in(matches: Sequence[ListRow], book: Gradebook | None) -> list[set[str]]:
    """The ids that matches.csv puts together: a sender's, and those of the rows that it names."""
    if not (matches and book):
        return []
    index, teams = RowIndex(book.rows), dict[str, set[str]]()
    for row in matches:
        team = teams.setdefault(row["student_id"], {row["student_id"]})
        team.update(each.id for each in index.meant_by(as_written(row["gradebook_id"])))
    return list(teams.values())


def _told(
    matches: Sequence[ListRow], senders: Iterable[Sender], rows: RowIndex, notices: list[Notice]
) -> dict[str, list[Row]]:
    """The rows that matches.csv gives each sender, by the sender's id."""
    told: dict[str, list[Row]] = {}
    index = NameIndex[str]()
    for sender in senders if matches else ():
        index.add(sender.id, sender.id, sender.name, sender.ids)
    for line in matches:
        sender_ids = index.find(who := as_written(line["student_id"]))
        if len(sender_ids) != 1:
            problem = "could be several submissions" if sender_ids else "has handed in nothing"
            message = f'{line.place} was not applied: "{who}" {problem}. Use an id of grades.csv.'
            notices.append(Notice("unmatched", message))
            continue
        found = rows.meant_by(as_written(line["gradebook_id"]))
        if len(found) != 1:
            raise UsageError(
                f'{line.place}: "{line["gradebook_id"]}" is '
                f"{'several people' if found else 'nobody'} in the gradebook. "
                "Give their id or username there."
            )
        if found[0] not in (own := told.setdefault(sender_ids[0], [])):
            own.append(found[0])
    return told


def _is_team(sender: Sender, matching: Matching, is_told: bool) -> bool:
    count = len(matching.rows.get(sender.id, ()))
    is_named_as_team = not is_told and matching.found[sender.id].evidence == Evidence.TEAM
    return count > 1 or (count == 1 and is_named_as_team)


def _add_single(roster: Roster, sender: Sender, matching: Matching, is_told: bool) -> None:
    if sender.id in matching.unmatched:
        student = _add(roster, Student(sender.id, sender.name, sender.system), sender, None)
        problem = matching.unmatched[sender.id]
    else:
        (row,), system = matching.rows[sender.id], system_named(sender.system)
        name, row_ids = system.name_of(sender, row), (row.id, *row.keys)
        student = _add(roster, Student(sender.id, name, sender.system, row_ids), sender, row)
        if is_told or not system.may_be_team(sender, row):
            return
        problem = (
            f'This is filed under "{sender.name}", which may be a team. Only this student gets '
            f"the mark until {MATCHES} has a row for each member."
        )
    roster.notices.append(Notice("unmatched", problem, student))
    roster.all_matched = False


def _add_row(
    roster: Roster, book: Gradebook, row: Row, sender: Sender | None, team: str
) -> Student:
    """Add a student who has no id in the download."""
    id = f"{row.id} (row {row.line.number})" if row.id in roster.students else row.id
    return _add(roster, Student(id, row.name, book.system, (row.id, *row.keys), team), sender, row)


def _add(roster: Roster, student: Student, sender: Sender | None, row: Row | None) -> Student:
    roster.students[student.id] = student
    if sender:
        roster.senders[student.id] = sender
    if row:
        roster.rows[student.id] = row
    return student


def _left_out_submitters(roster: Roster, told: Iterable[str]) -> Iterator[tuple[Row, str]]:
    """A teacher who lists a student's partners may forget to list the student."""
    without_work = {row for id, row in roster.rows.items() if id not in roster.senders}
    for sender_id in told:
        if (row := roster.submitters.get(sender_id)) and row in without_work:
            yield (
                row,
                f"This student handed in the work of {sender_id}, and {MATCHES} gives it only to "
                f'others. If it is theirs too, add the row "{sender_id},{row.id}" there. If not, '
                "give them an override.",
            )
