"""The last safeguard of `grade batch`: makes sure that no student's work was silently left out."""

from collections.abc import Iterable, Sequence

from grader.classroom.gradebook.cells import FilledGradebook
from grader.classroom.marks import Mark, Notice
from grader.classroom.scores.graded_attempts import StudentAttempts
from grader.classroom.students.roster import Roster
from grader.errors import GraderError, first_few
from grader.lms.downloads import Download


def require_no_lost_work(
    download: Download,
    roster: Roster,
    attempts: Iterable[StudentAttempts],
    marks: Sequence[Mark],
    filled: FilledGradebook | None,
    notices: Iterable[Notice],
) -> None:
    """Raise GraderError if any student's work was left out without telling the teacher.

    All work must have a mark. If there is a gradebook, each mark must be in it, unless one of the
    messages in `notices` says why it is not.
    """
    # Each sender's work belongs to a student, unless other work has replaced it.
    sender_ids = {sender.id for sender, deliveries in download.deliveries.items() if deliveries}
    lost = sender_ids - roster.students_of.keys() - roster.displaced

    # Each student's work has a mark.
    with_work = {each.key for each in attempts if each.latest.has_work}
    lost |= {id for id, _ in with_work - {mark.key for mark in marks}}

    # Each mark is in the gradebook, or a notice says why it is not.
    if filled:
        reasons = (n for n in notices if n.is_held or n.topic in ("unmatched", "gradebook"))
        listed = {notice.student.id for notice in reasons if notice.student}
        unfilled = with_work - filled.marks
        lost |= {id for id, exercise in unfilled if exercise not in filled.without_column} - listed
    if lost:
        raise GraderError(
            f"Plygrade itself failed: the work of {first_few(sorted(lost))} got no mark, and no "
            "reason is known. No output was changed. Please report this."
        )
