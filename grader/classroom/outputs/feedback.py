"""Decides where each report goes in the zip of reports that an LMS takes.

An LMS gives a file to whoever handed the work in, and to all of their team. So a report goes in
only if it is right for each of them. Any other is left out, and listed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.classroom.marks import Mark, Notice, Student
from grader.classroom.outputs import folder
from grader.classroom.roster import Roster
from grader.lms.downloads import Delivery, Download, Sender
from grader.lms.system import System
from grader.lms.systems import system_named


@dataclass(frozen=True)
class Address:
    system: System
    path: str
    """In the system's zip."""
    team: str = ""
    """If the file is for a whole team: the name that it shows in place of a student's."""


@dataclass
class AddressedReports:
    addresses: dict[Student, Address] = field(default_factory=dict)
    """A team's report is under its first member."""
    notices: list[Notice] = field(default_factory=list)


def address_reports(download: Download, roster: Roster, marks: Sequence[Mark]) -> AddressedReports:
    by_student: dict[Student, list[Mark]] = {}
    for mark in marks:
        by_student.setdefault(mark.student, []).append(mark)
    reports = AddressedReports()
    for sender, deliveries in download.deliveries.items():
        system = system_named(sender.system)
        own = {each: by_student.get(each, []) for each in roster.students_of.get(sender.id, ())}
        if not (system.feedback_zip and any(m.has_work for each in own.values() for m in each)):
            continue
        if why := _address(sender, deliveries, own, roster, reports.addresses):
            message = (
                f"{system.feedback_zip} has no report for this student. {why} "
                f"Send the one in {folder.REPORTS}."
            )
            reports.notices += (Notice("files", message, student) for student in own)
    return reports


def _address(
    sender: Sender,
    deliveries: Sequence[Delivery],
    marks: dict[Student, list[Mark]],
    roster: Roster,
    addresses: dict[Student, Address],
) -> str:
    """Add the addresses for one sender's students. If there can be none, give the reason."""
    system, submitter = system_named(sender.system), roster.submitters.get(sender.id)
    rows = {student: roster.rows[student.id] for student in marks if student.id in roster.rows}
    if submitter and rows and [row.id for row in rows.values()] != [sender.id]:
        # The teacher has said whose work this is.
        is_own_gradebook = roster.book and roster.book.system == sender.system
        paths = {student: system.feedback_path_of_row(row) for student, row in rows.items()}
        if is_own_gradebook and all(paths.values()):
            addresses.update({student: Address(system, path) for student, path in paths.items()})
            return ""
        if submitter not in rows.values():
            return f"It would go to {submitter.name or submitter.id}, who handed the work in."
    if set(roster.team_rows.get(sender.id, rows.values())) != set(rows.values()):
        return f"It would go to those whom the gradebook now has in {sender.name}."
    if len({_what_is_told(own) for own in marks.values()}) > 1:
        return "The members of their team have different marks or comments."
    if not (path := system.feedback_path(sender, deliveries)):
        return system.no_feedback_path
    first = next(iter(marks))
    addresses[first] = Address(system, path, first.team)
    return ""


def _what_is_told(marks: Sequence[Mark]) -> tuple[object, ...]:
    """All that can differ between the reports on one piece of work."""
    return tuple(
        (m.work, m.score, m.override, m.is_excused, m.hand, m.deadline, bool(m.held)) for m in marks
    )
