"""Reports as a zip for Canvas's "Re-Upload Submissions".

Canvas gives the student each file under the name of their own upload, so a page would reach them
as `solution.py`. Each report is therefore a file of the kind that they handed in.
"""

import contextlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence

from grader.classroom.marks import Mark, Notice
from grader.classroom.outputs import folder
from grader.classroom.roster import Roster
from grader.languages.source import Rejected
from grader.lms import canvas
from grader.lms.downloads import Delivery, Download, Student

Names = Mapping[Student, str]
"""Empty for a student who has no upload that a file could be attached to."""


def names(download: Download, roster: Roster) -> Names:
    return {
        student: _name(owner, deliveries)
        for owner, deliveries in download.deliveries.items()
        if owner.system == canvas.SYSTEM and deliveries
        for student in roster.shown[owner]
    }


def _name(owner: Student, deliveries: Sequence[Delivery]) -> str:
    """Canvas takes only an attachment of the latest submission."""
    found = [(0, "")]
    for delivery in deliveries:
        with contextlib.suppress(Rejected):
            found += (
                (
                    file.order,
                    canvas.feedback_name(owner, bool(delivery.late), file.order, file.path),
                )
                for file in delivery.files()
                if file.order
            )
    return max(found)[1]


def notices(named: Names, marks: Sequence[Mark]) -> Iterator[Notice]:
    """Canvas gives a group's file to every member, so it must hold nothing of only one."""
    start = f"{folder.CANVAS_FEEDBACK} has no report for this student:"
    send = f"Send the one in {folder.REPORTS}."
    unlike = _unlike(named, marks)
    for student, name in named.items():
        if name in unlike:
            why = "the members of their group have different marks or comments."
            yield Notice("files", f"{start} {why} {send}", student)
        elif not name:
            yield Notice(
                "files", f"{start} Canvas needs an uploaded file for that. {send}", student
            )


def _unlike(named: Names, marks: Sequence[Mark]) -> set[str]:
    seen: dict[tuple[str, str], set[object]] = {}
    for mark in (each for each in marks if named.get(each.student)):
        told = mark.score, mark.hand.criteria, mark.hand.remarks, mark.deadline, bool(mark.held)
        seen.setdefault((named[mark.student], mark.exercise), set()).add(told)
    return {name for (name, _), each in seen.items() if len(each) > 1}


def to_send(named: Names, marks: Sequence[Mark]) -> dict[Student, str]:
    """The students whose reports go into the zip, with the file names. A group gets one report."""
    unlike, firsts = _unlike(named, marks), dict[str, Student]()
    for student, name in named.items():
        firsts.setdefault(name, student)
    return {student: name for name, student in firsts.items() if name and name not in unlike}


def as_kind_of(name: str, text: str) -> bytes:
    """A report that opens in whatever opens a file of this name."""
    suffix = name.rpartition(".")[2].lower()
    if suffix == "ipynb":
        cells = [{"cell_type": "raw", "metadata": {}, "source": text}]
        return json.dumps(
            {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        ).encode()
    if suffix == "zip":
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            folder.add_to_zip(archive, "feedback.txt", text.encode())
        return buffer.getvalue()
    sign = {"py": "# ", "java": "// "}.get(suffix, "")
    return "".join(f"{sign}{line}".rstrip() + "\n" for line in text.splitlines()).encode()
