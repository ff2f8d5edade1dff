"""Decides where each report goes in the zip of reports that the teacher uploads to the LMS.

An LMS passes a file on to the person who handed the work in, and to their whole team. So a report
goes into the zip only if it is right for all of them. Otherwise it is left out, and the teacher is
told.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.classroom.marks import Mark, Notice, Student
from grader.classroom.outputs import folder
from grader.classroom.students.roster import Roster
from grader.lms.downloads import Delivery, Download, Sender
from grader.lms.system import System
from grader.lms.systems import system_named


@dataclass(frozen=True)
class ReportAddress:
    """The place of one report in an LMS's zip of reports."""

    system: System
    path: str
    """The report's path inside the zip."""
    team: str = ""
    """The team's name if the report is for a whole team. It is shown instead of a student's name.
    """


@dataclass
class AddressedReports:
    """Where each report goes in the zips for upload to an LMS, and messages on those left out."""

    addresses: dict[Student, ReportAddress] = field(default_factory=dict)
    """The address of each student's report. A team's report is listed under its first member."""
    notices: list[Notice] = field(default_factory=list)


def address_reports(download: Download, roster: Roster, marks: Sequence[Mark]) -> AddressedReports:
    """Return where each student's report goes in the zip for their LMS."""
    by_student: dict[Student, list[Mark]] = {}
    for mark in marks:
        by_student.setdefault(mark.student, []).append(mark)
    reports = AddressedReports()
    for sender, deliveries in download.deliveries.items():
        system = system_named(sender.system)
        own = {each: by_student.get(each, []) for each in roster.students_of.get(sender.id, ())}
        if not (system.feedback_zip and any(m.has_work for each in own.values() for m in each)):
            continue
        if why := _add_addresses(sender, deliveries, own, roster, reports.addresses):
            message = (
                f"{system.feedback_zip} has no report for this student. {why} "
                f"Send the one in {folder.REPORTS}."
            )
            reports.notices += (Notice("files", message, student) for student in own)
    return reports


def _add_addresses(
    sender: Sender,
    deliveries: Sequence[Delivery],
    marks: dict[Student, list[Mark]],
    roster: Roster,
    addresses: dict[Student, ReportAddress],
) -> str:
    """Add to `addresses` where the reports on a student's or team's work go in the LMS's zip.

    Return an empty string on success, or else the reason why their reports cannot go into the zip.
    """
    system, submitter = system_named(sender.system), roster.submitters.get(sender.id)
    rows = {student: roster.rows[student.id] for student in marks if student.id in roster.rows}
    if submitter and rows and [row.id for row in rows.values()] != [sender.id]:
        # The work may have been given to other students than the one who handed it in.
        is_own_gradebook = roster.book and roster.book.system == sender.system
        paths = {student: system.feedback_path_of_row(row) for student, row in rows.items()}
        if is_own_gradebook and all(paths.values()):
            addresses.update(
                {student: ReportAddress(system, path) for student, path in paths.items()}
            )
            return ""
        if submitter not in rows.values():
            return f"It would go to {submitter.name or submitter.id}, who handed the work in."
    if set(roster.team_rows.get(sender.id, rows.values())) != set(rows.values()):
        return f"It would go to those whom the gradebook now has in {sender.name}."
    if len({_report_contents(own) for own in marks.values()}) > 1:
        return "The members of their team have different marks or comments."
    if not (path := system.feedback_path(sender, deliveries)):
        return system.why_no_feedback_path
    first = next(iter(marks))
    addresses[first] = ReportAddress(system, path, first.team)
    return ""


def _report_contents(marks: Sequence[Mark]) -> tuple[object, ...]:
    """Return everything that can differ between two students' reports on the same work."""
    return tuple(
        (m.work, m.score, m.override, m.is_excused, m.hand, m.deadline, bool(m.held)) for m in marks
    )
