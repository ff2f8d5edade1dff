"""Opens a download, and recognises which LMS made it."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from grader.course.catalogue import WORKSPACE_FILE, Course
from grader.errors import UsageError
from grader.submissions import archives, kinds
from grader.submissions.candidates import exercises_named
from grader.submissions.downloads import blackboard, brightspace, canvas, gradescope, moodle, plain
from grader.submissions.downloads.entries import DiskEntry, Entry
from grader.submissions.downloads.model import Delivery, Download, Student, Upload
from grader.submissions.files import is_within
from grader.submissions.model import Rejected

# Canvas is last because its names are the least distinctive.
_SYSTEMS = (gradescope, moodle, blackboard, brightspace, canvas)
_MOST_WRAPPERS = 3
_PARTS_OF_A_PROJECT = {"exercises", "src", "solution.py", "__init__.py", WORKSPACE_FILE}


def read_download(source: Path, course: Course, skipped: Sequence[Path] = ()) -> Download:
    """`skipped` are real paths inside `source` that are no part of it."""
    real = Path(os.path.realpath(source))
    private = [folder for folder in course.private_folders if not is_within(real, [folder])]
    top = DiskEntry(real, private, skipped)
    try:
        _check_kind(top, source)
        entries = _unwrapped(top.children(), course, top)
        # One student's excess costs only that student's row.
        sizes = [entry.unpacked for entry in entries]
        fair = [size for size in sizes if size <= archives.MAX_UNPACKED]
        archives.check_size(top.name, sum(fair or sizes))
        uploads = _from_lms(entries)
    except Rejected as refusal:
        raise UsageError(str(refusal)) from None
    system = uploads[0].student.system if uploads else plain.SYSTEM
    taken = {upload.entry for upload in uploads}
    uploads += plain.read([entry for entry in entries if entry not in taken])
    if not uploads:
        raise UsageError(
            f"{source} holds no submissions. It needs a folder, zip or file for each student."
        )
    taken = {upload.entry for upload in uploads}
    ignored = tuple(entry.name for entry in entries if entry not in taken)
    return Download(source.name or real.name, system, _by_student(uploads), ignored)


def _check_kind(top: Entry, source: Path) -> None:
    if not os.path.exists(source):
        raise UsageError(f"{source} does not exist. Check the name, and the current folder.")
    if top.is_folder or kinds.is_zip(head := top.files()[0].read(300)):
        return
    kind = kinds.foreign_kind(head) or ""
    if "archive" in kind:
        raise UsageError(f"{source} is {kind}. Unpack it, and grade the folder.")
    raise UsageError(
        f"{source} is {kind + ', and ' if kind else ''}not a folder or a zip of submissions. "
        "Download it again, or grade one file with `grade ID FILE`."
    )


def _from_lms(entries: Sequence[Entry]) -> list[Upload]:
    return next(filter(None, (system.read(entries) for system in _SYSTEMS)), [])


def _unwrapped(entries: list[Entry], course: Course, top: Entry) -> list[Entry]:
    """Zipping a class's folder puts that folder around it. A lone student's folder stays."""
    inner, holder = entries, top
    for _ in range(_MOST_WRAPPERS):
        work = list(filter(plain.is_work, inner))
        if len(work) != 1 or _from_lms(inner):
            break
        if not (work[0].is_folder or work[0].name.lower().endswith(".zip")):
            break
        try:
            inner, holder = work[0].children(), work[0]
        except Rejected:
            break
        is_named_so = holder.name == top.name.removesuffix(".zip") or "submissions" in holder.name
        if _from_lms(inner) or _is_a_class(inner, course, is_named_so):
            return inner
    return entries


def _is_a_class(entries: list[Entry], course: Course, is_named_so: bool) -> bool:
    work = list(filter(plain.is_work, entries))
    if any(entry.name in _PARTS_OF_A_PROJECT for entry in work):
        return False
    named = {id for entry in work for id in exercises_named(entry.name, course)}
    if len(named) > 1 and all(len(entry.name) <= len("exercise-00.py") for entry in work):
        return False
    bundles = sum(entry.is_folder or entry.name.lower().endswith(".zip") for entry in work)
    return bool(work) and (is_named_so or bundles > 1 or len(work) > 2)


def _by_student(uploads: Sequence[Upload]) -> dict[Student, list[Delivery]]:
    students: dict[str, Student] = {}
    groups: dict[str, dict[tuple[datetime | None, str], list[Upload]]] = {}
    for upload in uploads:
        id = upload.student.id
        students.setdefault(id, upload.student)
        when = (upload.time, upload.title if upload.time else "")
        groups.setdefault(id, {}).setdefault(when, []).append(upload)
    return {
        students[id]: sorted(
            (Delivery(tuple(group)) for group in deliveries.values()),
            # A file that the teacher added by hand has no time, and replaces the LMS's.
            key=lambda delivery: (delivery.time is None, delivery.time or 0),
            reverse=True,
        )
        for id, deliveries in groups.items()
    }
