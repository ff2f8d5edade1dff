"""Opens a download or a gradebook, and finds out which LMS made it."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from grader.course.catalogue import WORKSPACE_FILE, Course
from grader.course.languages.source import Rejected
from grader.course.submissions import archives, file_types
from grader.course.submissions.candidates import exercises_named, normalise_name
from grader.course.submissions.files import CODE_SUFFIXES, folders_not_containing
from grader.errors import UsageError
from grader.lms import plain
from grader.lms.downloads import Delivery, Download, Sender, Upload
from grader.lms.entries import DiskEntry, Entry
from grader.lms.gradebooks import Gradebook
from grader.lms.systems import FOR_DOWNLOADS, FOR_GRADEBOOKS
from grader.lms.tables import Table

_KNOWN_HEADINGS = tuple(heading for system in FOR_GRADEBOOKS for heading in system.headings)
_BYTES_TO_RECOGNISE = 300
"""How much of a file is read to find out what kind of file it is."""
_MAX_OUTER_FOLDERS = 3
"""How many nested folders or zips are opened to reach the students' work."""
_MAX_PARTS = 50
"""With more entries than this, a download is not checked for being several downloads."""
_EXERCISE_NUMBER = re.compile(r"(?i)ex(ercise)?[-_ ]?\d+")
_PROJECT_ENTRIES = {"exercises", "src", "solution.py", "Main.java", "__init__.py", WORKSPACE_FILE}
"""A folder that contains one of these is one student's project, and not a class."""


def read_gradebook(path: Path, data: bytes | None = None) -> Gradebook:
    """Read a gradebook from any LMS, or a teacher's own class list.

    If `data` is given, it is parsed in place of the file's contents. Raise UsageError if the file
    is not a gradebook that can be filled.
    """
    table = Table(path, data, _KNOWN_HEADINGS)
    if not table.header.raw:
        table.fail(None, "the file is empty. Export the gradebook again.")
    book = _recognise_gradebook(table)
    if not book.rows:
        table.fail(None, "the gradebook lists no students. Export it again, with all users.")
    if not (book.columns or book.is_own_list):
        table.fail(
            table.header,
            f"this {book.system} gradebook has no column for points. "
            "Create the assignment there, with a grade in points, and export again.",
        )
    return book


def _recognise_gradebook(table: Table) -> Gradebook:
    for system in FOR_GRADEBOOKS:
        if book := system.read_gradebook(table):
            return book
    *others, last = (system.name for system in FOR_GRADEBOOKS[:-1])
    table.fail(
        table.header,
        f"this is not the header of a {', '.join(others)} or {last} gradebook, and it has no "
        '"ID", "Username" or "Name". Export it again, and leave its header as it is.',
    )


def read_download(source: Path, course: Course, skipped: Sequence[Path] = ()) -> Download:
    """Read a folder or archive of a class's work, and group its files by who handed them in.

    `skipped` lists resolved paths inside `source` to ignore, such as the marks folder. Raise
    UsageError if the download cannot be read, or has no submissions.
    """
    real = Path(os.path.realpath(source))
    private = folders_not_containing(real, course.private_folders)
    top = DiskEntry(real, private, skipped)
    try:
        _require_folder_or_archive(top, source)
        entries, exercise = _open_outer_folders(top.children(), course, top)
        # An oversized entry is rejected later, for that student only, so it is not counted here.
        sizes = [entry.unpacked for entry in entries]
        allowed_sizes = [size for size in sizes if size <= archives.MAX_UNPACKED]
        archives.check_size(top.name, sum(allowed_sizes or sizes))
        uploads = _read_as_lms(entries)
        if not uploads:
            uploads, entries = _read_as_parts(entries, course)
    except Rejected as refusal:
        raise UsageError(str(refusal)) from None
    system = uploads[0].sender.system if uploads else plain.SYSTEM_NAME
    taken = {upload.entry for upload in uploads}
    others = [entry for entry in entries if entry not in taken]
    # Next to an LMS's files, only code counts as work. The teacher may have added a late file.
    uploads += plain.read_uploads(list(filter(_may_be_code, others)) if uploads else others)
    uploads = [replace(each, exercise=each.exercise or exercise) for each in uploads]
    if not uploads:
        raise UsageError(
            f"{source} holds no submissions. It needs a folder, zip or file for each student."
        )
    taken = {upload.entry for upload in uploads}
    unused = [entry.name for entry in others if entry not in taken]
    lms_files = {name for each in FOR_DOWNLOADS for name in each.own_files}
    ignored = tuple(name for name in unused if name not in lms_files)
    return Download(source.name or real.name, system, _group_by_sender(uploads), ignored)


def _require_folder_or_archive(top: Entry, source: Path) -> None:
    if not os.path.exists(source):
        raise UsageError(f"{source} does not exist. Check the name, and the current folder.")
    if top.is_folder:
        return
    head = top.files()[0].read(_BYTES_TO_RECOGNISE)
    if file_types.is_archive(head):
        return
    file_type = file_types.identify(head)
    if file_type and file_type.is_archive:
        raise UsageError(f"{source} is {file_type.description}. Unpack it, and grade the folder.")
    what_it_is = f"{file_type.description}, and " if file_type else ""
    raise UsageError(
        f"{source} is {what_it_is}not a folder or a zip of submissions. "
        "Download it again, or grade one file with `grade ID FILE`."
    )


def _read_as_lms(entries: Sequence[Entry]) -> list[Upload]:
    """Return the uploads that the first LMS to recognise these files and folders finds, or []."""
    for system in FOR_DOWNLOADS:
        if uploads := system.read_download(entries):
            return uploads
    return []


def _is_folder_or_archive(entry: Entry) -> bool:
    return entry.is_folder or archives.has_archive_name(entry.name)


def _may_be_code(entry: Entry) -> bool:
    return _is_folder_or_archive(entry) or entry.name.lower().endswith(CODE_SUFFIXES)


def _read_as_parts(entries: list[Entry], course: Course) -> tuple[list[Upload], list[Entry]]:
    """Read a folder that holds several downloads, or that holds one folder for each exercise.

    Each such inner download or folder is a "part". Return the uploads in all the parts, and
    `entries` with each part replaced by its contents. If the folder is not of this kind, return no
    uploads and the same entries.

    Most of the entries must be parts, so that one student's zip is never mistaken for a download.
    """
    work = list(filter(plain.is_work, entries))
    if len(work) > _MAX_PARTS:
        return [], entries
    uploads: list[Upload] = []
    parts: dict[Entry, list[Entry]] = {}
    for entry in filter(_is_folder_or_archive, work):
        with contextlib.suppress(Rejected, UsageError):
            inner, _ = _open_outer_folders(entry.children(), course, entry)
            found = _read_as_lms(inner)
            id = _exercise_in_name(entry, course)
            if id and not _is_project(inner):
                found = [replace(each, exercise=id) for each in found or plain.read_uploads(inner)]
            if found:
                uploads += found
                parts[entry] = inner
    has_several_senders = len({upload.sender.id for upload in uploads}) > 1
    is_all_by_exercise = len(parts) == len(work) and all(upload.exercise for upload in uploads)
    if len(parts) * 2 <= len(work) or not (has_several_senders or is_all_by_exercise):
        return [], entries
    return uploads, [each for entry in entries for each in parts.get(entry, [entry])]


def _exercise_in_name(entry: Entry, course: Course) -> str:
    """Return the id of the exercise that a folder or archive is named after, or an empty string.

    The whole name must be the exercise's id, or its number in a form such as "ex3".
    """
    name = archives.stem(entry.name)
    ids = {id for id in course.ids if normalise_name(id) == normalise_name(name)}
    if not ids and _EXERCISE_NUMBER.fullmatch(name):
        ids = exercises_named(name, course)
    return ids.pop() if len(ids) == 1 else ""


def _open_outer_folders(
    entries: list[Entry], course: Course, top: Entry
) -> tuple[list[Entry], str]:
    """Look inside any single folder or zip that wraps the class's work, as zipping a folder makes.

    Return the entries inside, and the id of the exercise that an outer folder is named after, if
    any. If the only folder is one student's work, return `entries` as they are.
    """
    inner = entries
    exercise = ""
    for _ in range(_MAX_OUTER_FOLDERS):
        work = list(filter(plain.is_work, inner))
        if len(work) != 1 or _read_as_lms(inner):
            break
        outer = work[0]
        if not _is_folder_or_archive(outer):
            break
        try:
            inner = outer.children()
        except Rejected:
            break
        exercise = _exercise_in_name(outer, course) or exercise
        has_class_name = outer.name == archives.stem(top.name) or "submissions" in outer.name
        if _read_as_lms(inner) or _is_a_class(inner, course, has_class_name):
            return inner, exercise
    return entries, ""


def _is_project(entries: Sequence[Entry]) -> bool:
    return any(entry.name in _PROJECT_ENTRIES for entry in entries)


def _is_a_class(entries: list[Entry], course: Course, has_class_name: bool) -> bool:
    """Return whether a folder's entries look like the work of many students, and not of one.

    `has_class_name` says whether the folder's own name suggests that it holds a class.
    """
    work = list(filter(plain.is_work, entries))
    if _is_project(work):
        return False
    # Short names for several exercises, such as ex1.py and ex2.py, are one student's answers.
    named = {id for entry in work for id in exercises_named(entry.name, course)}
    if len(named) > 1 and all(len(entry.name) <= len("exercise-00.java") for entry in work):
        return False
    folders = sum(map(_is_folder_or_archive, work))
    return bool(work) and (has_class_name or folders > 1 or len(work) > 2)


def _group_by_sender(uploads: Sequence[Upload]) -> dict[Sender, list[Delivery]]:
    """Group the uploads by the student or team that sent them, and then into `Delivery` objects.

    Uploads with the same time, assignment title and exercise make one delivery. The latest delivery
    comes first.
    """
    senders: dict[str, Sender] = {}
    grouped: dict[str, dict[tuple[datetime | None, str, str], list[Upload]]] = {}
    for upload in uploads:
        id = upload.sender.id
        senders.setdefault(id, upload.sender)
        delivery_key = (upload.time, upload.title, upload.exercise)
        grouped.setdefault(id, {}).setdefault(delivery_key, []).append(upload)
    deliveries = {}
    for id, by_key in grouped.items():
        own = [Delivery(tuple(each)) for each in by_key.values()]
        # A file that the teacher added by hand has no time, and counts as the latest.
        own.sort(key=lambda each: (each.time is None, each.time or 0), reverse=True)
        deliveries[senders[id]] = own
    return deliveries
