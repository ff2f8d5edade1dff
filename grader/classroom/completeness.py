"""The last check of a run: no work may drop out of the marks without a word."""

from collections.abc import Iterable, Sequence

from grader.classroom.attempts import Attempts
from grader.classroom.filling import Filled
from grader.classroom.marks import Mark, Notice
from grader.classroom.roster import Roster
from grader.errors import GraderError, first_few
from grader.lms.downloads import Download


def require_everyone(
    download: Download,
    roster: Roster,
    attempts: Iterable[Attempts],
    marks: Sequence[Mark],
    filled: Filled | None,
    notices: Iterable[Notice],
) -> None:
    """Raise GraderError unless each student with work has a filled cell or a listed reason."""
    senders = (sender for sender, deliveries in download.deliveries.items() if deliveries)
    lost = {
        sender.id for sender in senders if sender.id not in roster.students_of
    } - roster.displaced
    with_work = {each.key for each in attempts if each.latest.has_work}
    lost |= {id for id, _ in with_work - {mark.key for mark in marks}}
    if filled:
        reasons = (e for e in notices if e.is_held or e.topic in ("unmatched", "gradebook"))
        listed = {notice.student.id for notice in reasons if notice.student}
        unfilled = with_work - filled.marks
        lost |= {id for id, exercise in unfilled if exercise not in filled.without_column} - listed
    if lost:
        raise GraderError(
            f"Plygrade itself failed: the work of {first_few(sorted(lost))} got no mark, and no "
            "reason is known. No output was changed. Please report this."
        )
