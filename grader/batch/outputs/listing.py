"""Each file that a batch writes, with its name."""

import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator

from grader.batch.digests import digest
from grader.batch.gradebooks.filling import Filled
from grader.batch.model import Outcome
from grader.batch.outputs import class_page, folder, grades, student_page, workbook
from grader.batch.store import Store
from grader.submissions.downloads import moodle
from grader.submissions.downloads.model import Student

_FEEDBACK = "moodle-feedback.zip"
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def outputs(outcome: Outcome, filled: Filled | None, store: Store) -> Iterator[tuple[str, bytes]]:
    """One at a time, so that a large class's pages are never all in memory."""
    students = outcome.by_student()
    paths = _report_paths(students)
    pages, buffer = student_page.Pages(), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as feedback:
        for student, marks in students.items():
            page = pages.render(student, marks)
            yield paths[student], page
            if student.system == moodle.SYSTEM and any(
                mark.result.status != "missing" for mark in marks
            ):
                # A ZipInfo has a fixed date, so the same reports make the same zip.
                entry = zipfile.ZipInfo(moodle.feedback_path(student.name, student.id))
                entry.external_attr = 0o644 << 16
                feedback.writestr(entry, page, zipfile.ZIP_DEFLATED)
    if feedback.namelist():
        yield f"{folder.UPLOAD}/{_FEEDBACK}", buffer.getvalue()
    if filled:
        yield f"{folder.UPLOAD}/{filled.name}", filled.data
    yield folder.PAGE, class_page.render(outcome, paths, store)
    yield folder.WORKBOOK, workbook.render(outcome)
    yield folder.GRADES, grades.render(outcome.marks)


def _report_paths(students: Collection[Student]) -> dict[Student, str]:
    """A student's id, where every system can hold that as a name. Else it is made so."""
    stems = {}
    for student in students:
        id = unicodedata.normalize("NFC", student.id)
        stem = re.sub(r"[^\w@.,+() -]|^[-. ]|[. ]$", "_", id).encode()[:120].decode(errors="ignore")
        stems[student] = f"_{stem}" if _WINDOWS_DEVICE.fullmatch(stem) or not stem else stem
    taken = Counter(stem.casefold() for stem in stems.values())
    for student, stem in stems.items():
        if taken[stem.casefold()] > 1:
            stems[student] += f"~{digest(student.id)[:8]}"
    return {student: f"{folder.REPORTS}/{stem}.html" for student, stem in stems.items()}
