"""Builds the roster from a download, a gradebook and matches.csv."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from grader.classroom.decisions.files import MATCHES, ListRow
from grader.classroom.marks import Notice, Student
from grader.classroom.students.matching import Matching, match_senders
from grader.classroom.students.name_index import NameIndex
from grader.classroom.students.roster import Roster, Team
from grader.errors import UsageError
from grader.lms.downloads import Delivery, Sender
from grader.lms.gradebooks import Gradebook, GradebookRow
from grader.lms.names import is_same_name
from grader.lms.row_index import IdentifiedBy, RowIndex
from grader.lms.systems import system_named
from grader.lms.tables import unescape_formula


def build_roster(
    deliveries: Mapping[Sender, Sequence[Delivery]],
    book: Gradebook | None,
    matches: Sequence[ListRow],
    known_members: Mapping[str, Collection[str]],
) -> Roster:
    """Build the list of students from the download, the gradebook and the rows of matches.csv.

    `known_members` has the ids of the gradebook rows that each team had when its work came.
    Raise UsageError if a row of matches.csv does not name exactly one person in the gradebook.
    """
    roster = Roster(book)
    if book is None:
        for sender in deliveries:
            _add(roster, Student(sender.id, sender.name, sender.system), sender, None)
        if matches:
            unused = f"{MATCHES} was not applied: it needs --gradebook."
            roster.notices.append(Notice("unmatched", unused))
        return roster

    # Match the senders to the gradebook's rows.
    index = RowIndex(book.rows)
    listed = _listed_rows(matches, deliveries, index, roster.notices)
    without_work = {sender.id for sender, own in deliveries.items() if not own}
    earlier_members = {id: own for id, own in known_members.items() if id not in listed}
    matching = match_senders(deliveries, book, index, listed, without_work, earlier_members)
    senders = [sender for sender in deliveries if sender.id not in matching.displaced]
    roster.team_rows = {
        id: rows
        for id, (evidence, rows) in matching.found.items()
        if evidence == IdentifiedBy.TEAM and (rows or id in known_members)
    }
    teams = []
    for sender in senders:
        rows = matching.rows.get(sender.id, [])
        if len(rows) > 1 or (rows and sender.id in roster.team_rows):
            teams.append(sender)

    # Add the students. Those who work alone come first, since they keep the download's id.
    for sender in sorted(set(senders) - set(teams), key=lambda each: each.id):
        _add_single(roster, sender, matching, sender.id in listed)
    for sender in teams:
        name = sender.name or sender.id
        members = [_add_row(roster, book, row, sender, name) for row in matching.rows[sender.id]]
        roster.teams.append(Team(sender.id, name, tuple(members), sender.id in listed))
        if sender.id in earlier_members:
            roster.notices += _notices_for_newcomers(roster.teams[-1], earlier_members[sender.id])
    placed = {*roster.rows.values(), *matching.contested}
    for row in book.rows:
        if row not in placed and not row.is_test_student:
            _add_row(roster, book, row, None, "")

    # Record what the teacher must check.
    roster.submitters = dict(_submitters(senders, matching))
    student_ids = {row: id for id, row in roster.rows.items()}
    doubts = matching.doubts | dict(_left_out(roster, listed))
    roster.doubts = {student_ids[row]: why for row, why in doubts.items() if row in student_ids}
    for id, row in matching.displaced.items():
        roster.displaced.add(id)
        if id not in without_work:
            roster.notices.append(_notice_for_displaced(id, roster, student_ids[row]))
    return roster


def _submitters(
    senders: Iterable[Sender], matching: Matching
) -> Iterator[tuple[str, GradebookRow]]:
    """Yield the gradebook row of the one person who handed in each piece of work, if known.

    Each row comes after the id under which the download files that work.
    """
    for sender in senders:
        evidence, rows = matching.found[sender.id]
        if not rows:  # A second upload folder in the LMS may give the same student another id.
            given = matching.rows.get(sender.id, ())
            rows = [row for row in given if is_same_name(row.name, sender.name)]
        elif evidence == IdentifiedBy.TEAM:
            continue
        if len(rows) == 1:
            yield sender.id, rows[0]


def _notices_for_newcomers(team: Team, earlier_row_ids: Collection[str]) -> Iterator[Notice]:
    """Yield a message for the teacher on each student who joined a team after it handed in."""
    message = (
        f"This student has joined {team.name} since its work came, and gets its mark and its rows. "
        f"If that is right, list the team's members in {MATCHES}."
    )
    for member in team.members:
        if member.gradebook_ids[0] not in earlier_row_ids:
            yield Notice("unmatched", message, member)


def _notice_for_displaced(sender_id: str, roster: Roster, student_id: str) -> Notice:
    """Return the teacher's warning that matches.csv replaces a student's work with another's."""
    counted, row = roster.senders[student_id].id, roster.rows[student_id]
    message = (
        f"This student's own work, {sender_id}, does not count, since {MATCHES} gives them that of "
        f'{counted}. To count their own, replace that row with "{sender_id},{row.id}".'
    )
    return Notice("unmatched", message, roster.students[student_id])


def teams_in(matches: Sequence[ListRow], book: Gradebook | None) -> list[set[str]]:
    """Return a set of ids for each student or team whose work matches.csv assigns.

    A set has the download's id for the work, and the ids of the gradebook rows that get its mark.
    """
    if not (matches and book):
        return []
    index = RowIndex(book.rows)
    teams: dict[str, set[str]] = {}
    for row in matches:
        team = teams.setdefault(row["student_id"], {row["student_id"]})
        team.update(
            each.id for each in index.with_id_or_name(unescape_formula(row["gradebook_id"]))
        )
    return list(teams.values())


def _listed_rows(
    matches: Sequence[ListRow], senders: Iterable[Sender], rows: RowIndex, notices: list[Notice]
) -> dict[str, list[GradebookRow]]:
    """Return the gradebook rows that matches.csv gives each piece of work to, by its download id.

    If a line does not name exactly one of the download's students or teams, a message for the
    teacher is added to `notices`.
    """
    if not matches:
        return {}
    listed: dict[str, list[GradebookRow]] = {}
    index = NameIndex[str]()
    for sender in senders:
        index.add(sender.id, sender.id, sender.name, sender.ids)
    for line in matches:
        who = unescape_formula(line["student_id"])
        sender_ids = index.find(who)
        if len(sender_ids) != 1:
            problem = "could be several submissions" if sender_ids else "has handed in nothing"
            message = f'{line.place} was not applied: "{who}" {problem}. Use an id of grades.csv.'
            notices.append(Notice("unmatched", message))
            continue
        found = rows.with_id_or_name(unescape_formula(line["gradebook_id"]))
        if len(found) != 1:
            raise UsageError(
                f'{line.place}: "{line["gradebook_id"]}" is '
                f"{'several people' if found else 'nobody'} in the gradebook. "
                "Give their id or username there."
            )
        own = listed.setdefault(sender_ids[0], [])
        if found[0] not in own:
            own.append(found[0])
    return listed


def _add_single(roster: Roster, sender: Sender, matching: Matching, is_listed: bool) -> None:
    """Add a student who handed in work alone to the roster.

    Also add a message for the teacher if they have no gradebook row, or may really be a team.
    """
    if sender.id in matching.unmatched:
        student = _add(roster, Student(sender.id, sender.name, sender.system), sender, None)
        problem = matching.unmatched[sender.id]
    else:
        (row,) = matching.rows[sender.id]
        system = system_named(sender.system)
        name, row_ids = system.name_of(sender, row), (row.id, *row.keys)
        student = _add(roster, Student(sender.id, name, sender.system, row_ids), sender, row)
        if is_listed or not system.may_be_team(sender, row):
            return
        problem = (
            f'This is filed under "{sender.name}", which may be a team. Only this student gets '
            f"the mark until {MATCHES} has a row for each member."
        )
    roster.notices.append(Notice("unmatched", problem, student))
    roster.all_matched = False


def _add_row(
    roster: Roster, book: Gradebook, row: GradebookRow, sender: Sender | None, team: str
) -> Student:
    """Add a student from a gradebook row: a member of a team, or someone without work."""
    id = f"{row.id} (row {row.line.number})" if row.id in roster.students else row.id
    return _add(roster, Student(id, row.name, book.system, (row.id, *row.keys), team), sender, row)


def _add(
    roster: Roster, student: Student, sender: Sender | None, row: GradebookRow | None
) -> Student:
    roster.students[student.id] = student
    if sender:
        roster.senders[student.id] = sender
    if row:
        roster.rows[student.id] = row
    return student


def _left_out(roster: Roster, listed: Iterable[str]) -> Iterator[tuple[GradebookRow, str]]:
    """Yield the row of each student whose work matches.csv gives only to others, with a message.

    A teacher who adds a partner in matches.csv may forget to list those who already had the work.
    """
    without_work = {row for id, row in roster.rows.items() if id not in roster.senders}
    for sender_id in listed:
        for row in (*roster.team_rows.get(sender_id, ()), roster.submitters.get(sender_id)):
            if row and row in without_work:
                yield (
                    row,
                    f"The work of {sender_id} is filed under this student or their team, and "
                    f"{MATCHES} gives it only to others. If it is theirs too, add the row "
                    f'"{sender_id},{row.id}" there. If not, give them an override.',
                )
