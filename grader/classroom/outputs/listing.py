"""Each file that a batch writes, with its name."""

import io
import zipfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from grader import writing
from grader.classroom.filling import Filled
from grader.classroom.marks import Change, ClassMarks
from grader.classroom.names import file_stems
from grader.classroom.outputs import (
    canvas_feedback,
    class_page,
    folder,
    grades,
    student_page,
    workbook,
)
from grader.classroom.record.store import Store
from grader.lms import moodle
from grader.lms.downloads import Student


def outputs(
    outcome: ClassMarks,
    changes: Sequence[Change],
    filled: Filled | None,
    store: Store,
    out: Path,
    canvas_names: canvas_feedback.Names,
) -> Iterator[tuple[str, bytes | None]]:
    """One at a time, so that a large class's pages are never all in memory. None keeps a file."""
    students = outcome.by_student()
    paths, for_canvas = report_paths(students), canvas_feedback.to_send(canvas_names, outcome.marks)
    changed = {change.student_id for change in outcome.changes}
    pages = student_page.Pages(Path(outcome.course).name, outcome.revealed)
    buffers = {name: io.BytesIO() for name in (folder.MOODLE_FEEDBACK, folder.CANVAS_FEEDBACK)}
    to_moodle, to_canvas = zips = [zipfile.ZipFile(each, "w") for each in buffers.values()]
    for student, marks in students.items():
        page, path = pages.render(student, marks), paths[student]
        # The report of an earlier run says more than its score alone can.
        is_settled = all(m.is_frozen and not (m.held or m.hand.comments) for m in marks)
        old = writing.read(out / path) if is_settled and student.id not in changed else None
        yield path, None if old else page
        is_participant = student.system == moodle.SYSTEM and student.id.isdecimal()
        if is_participant and any(mark.result.status != "missing" for mark in marks):
            folder.add_to_zip(
                to_moodle, moodle.feedback_path(student.name, student.id), old or page
            )
        if name := for_canvas.get(student):
            folder.add_to_zip(
                to_canvas, name, canvas_feedback.as_kind_of(name, pages.as_text(marks))
            )
    for (name, buffer), archive in zip(buffers.items(), zips, strict=True):
        archive.close()
        if archive.namelist():
            yield f"{folder.UPLOAD}/{name}", buffer.getvalue()
    if filled:
        yield f"{folder.UPLOAD}/{filled.name}", filled.data
    if filled and filled.only_ours:
        yield f"{folder.ONLY_OURS}/{filled.name}", filled.only_ours
    yield folder.CHANGES, grades.render_changes(changes)
    yield folder.PAGE, class_page.render(outcome, paths, store)
    yield folder.WORKBOOK, workbook.render(outcome)
    yield folder.GRADES, grades.render(outcome.marks)


def report_paths(students: Collection[Student]) -> dict[Student, str]:
    return {each: f"{folder.REPORTS}/{stem}.html" for each, stem in file_stems(students).items()}
