"""Each file that a batch writes, with its name."""

import io
import zipfile
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from grader import writing
from grader.classroom.file_names import file_stems
from grader.classroom.filling import Filled
from grader.classroom.marks import ClassMarks, Mark, Student
from grader.classroom.outputs import class_page, folder, grades, workbook
from grader.classroom.outputs.feedback import Address, AddressedReports
from grader.classroom.outputs.student_page import Pages
from grader.classroom.record import backup
from grader.classroom.record.history import History
from grader.classroom.record.store import Store
from grader.lms.system import Report


def outputs(
    outcome: ClassMarks,
    history: History,
    filled: Filled | None,
    reports: AddressedReports,
    store: Store,
    out: Path,
) -> Iterator[tuple[str, bytes | None]]:
    """One at a time, so that a large class's pages are never all in memory. None keeps a file."""
    students = outcome.by_student()
    paths, changed = report_paths(students), {change.student_id for change in outcome.changes}
    pages, zips = Pages(Path(outcome.course).name, outcome.revealed), _Zips()
    for student, marks in students.items():
        # The report of an earlier run says more than its score alone can.
        is_settled = all(m.is_frozen and not (m.held or m.hand.comments) for m in marks)
        is_settled = is_settled and student.id not in changed
        old = writing.read(out / paths[student]) if is_settled else None
        page = old or pages.render(student.name or student.id, marks)
        yield paths[student], None if old else page
        if address := reports.addresses.get(student):
            zips.add(address, _report(address, page, marks, pages))
    yield from zips.finished()
    if filled:
        yield f"{folder.UPLOAD}/{filled.name}", filled.data
    if filled and filled.only_ours:
        yield f"{folder.ONLY_OURS}/{filled.name}", filled.only_ours
    yield backup.NAME, backup.render(history.notes, history.teams, outcome.marks)
    yield folder.CHANGES, grades.render_changes(history.changes)
    yield folder.PAGE, class_page.render(outcome, paths, store)
    yield folder.WORKBOOK, workbook.render(outcome)
    yield folder.GRADES, grades.render(outcome.marks)


def report_paths(students: Collection[Student]) -> dict[Student, str]:
    stems = file_stems(student.id for student in students)
    return {student: f"{folder.REPORTS}/{stems[student.id]}.html" for student in students}


def _report(address: Address, page: bytes, marks: Sequence[Mark], pages: Pages) -> Report:
    as_page = partial(pages.render, address.team, marks) if address.team else lambda: page
    return Report(as_page, partial(pages.as_text, marks))


class _Zips:
    """The zip of reports for each LMS."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[io.BytesIO, zipfile.ZipFile]] = {}

    def add(self, address: Address, report: Report) -> None:
        if (name := address.system.feedback_zip) not in self._open:
            buffer = io.BytesIO()
            self._open[name] = buffer, zipfile.ZipFile(buffer, "w")
        data = address.system.feedback_file(address.path, report)
        writing.add_to_zip(self._open[name][1], address.path, data)

    def finished(self) -> Iterator[tuple[str, bytes]]:
        for name, (buffer, archive) in self._open.items():
            archive.close()
            yield f"{folder.UPLOAD}/{name}", buffer.getvalue()
