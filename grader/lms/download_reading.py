"""Opens a download, and recognises which LMS made it."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from grader.course.catalogue import WORKSPACE_FILE, Course
from grader.course.languages.source import Rejected
from grader.course.submissions import archives, kinds
from grader.course.submissions.candidates import exercises_named, words_of
from grader.course.submissions.files import CODE_SUFFIXES, not_holding
from grader.errors import UsageError
from grader.lms import plain
from grader.lms.downloads import Delivery, Download, Sender, Upload
from grader.lms.entries import DiskEntry, Entry
from grader.lms.systems import FOR_DOWNLOADS

_MOST_WRAPPERS = 3
_MOST_PARTS = 50
_NUMBERED = re.compile(r"(?i)ex(ercise)?[-_ ]?\d+")
_PARTS_OF_A_PROJECT = {
    "exercises",
    "src",
    "solution.py",
    "Main.java",
    "__init__.py",
    WORKSPACE_FILE,
}


def read_download(source: Path, course: Course, skipped: Sequence[Path] = ()) -> Download:
    """`skipped` are real paths inside `source` that are no part of it."""
    real = Path(os.path.realpath(source))
    private = not_holding(real, course.private_folders)
    top = DiskEntry(real, private, skipped)
    try:
        _check_kind(top, source)
        entries, exercise = _unwrapped(top.children(), course, top)
        # One student's excess costs only that student's row.
        sizes = [entry.unpacked for entry in entries]
        fair = [size for size in sizes if size <= archives.MAX_UNPACKED]
        archives.check_size(top.name, sum(fair or sizes))
        uploads = _from_lms(entries)
        if not uploads:
            uploads, entries = _from_parts(entries, course)
    except Rejected as refusal:
        raise UsageError(str(refusal)) from None
    system = uploads[0].sender.system if uploads else plain.FOLDER
    taken = {upload.entry for upload in uploads}
    others = [entry for entry in entries if entry not in taken]
    # Beside an LMS's files, only code is a student's: the teacher may have added a late one.
    uploads += plain.read([entry for entry in others if not uploads or _may_be_code(entry)])
    uploads = [replace(each, exercise=each.exercise or exercise) for each in uploads]
    if not uploads:
        raise UsageError(
            f"{source} holds no submissions. It needs a folder, zip or file for each student."
        )
    taken = {upload.entry for upload in uploads}
    left = (entry.name for entry in others if entry not in taken)
    expected = {name for each in FOR_DOWNLOADS for name in each.own_files}
    ignored = tuple(name for name in left if name not in expected)
    return Download(source.name or real.name, system, _by_sender(uploads), ignored)


def _check_kind(top: Entry, source: Path) -> None:
    if not os.path.exists(source):
        raise UsageError(f"{source} does not exist. Check the name, and the current folder.")
    if top.is_folder or kinds.is_archive(head := top.files()[0].read(300)):
        return
    kind = kinds.foreign_kind(head) or ""
    if "archive" in kind:
        raise UsageError(f"{source} is {kind}. Unpack it, and grade the folder.")
    raise UsageError(
        f"{source} is {kind + ', and ' if kind else ''}not a folder or a zip of submissions. "
        "Download it again, or grade one file with `grade ID FILE`."
    )


def _from_lms(entries: Sequence[Entry]) -> list[Upload]:
    return next(filter(None, (system.read_download(entries) for system in FOR_DOWNLOADS)), [])


def _is_bundle(entry: Entry) -> bool:
    return entry.is_folder or archives.has_archive_name(entry.name)


def _may_be_code(entry: Entry) -> bool:
    return _is_bundle(entry) or entry.name.lower().endswith(CODE_SUFFIXES)


def _from_parts(entries: list[Entry], course: Course) -> tuple[list[Upload], list[Entry]]:
    """Read several downloads side by side, or a folder for each exercise.

    Gives the uploads, and the entries with each such part replaced by its contents.

    Most of the entries must be such parts, so that no student's own zip can pose as one.
    """
    work = list(filter(plain.is_work, entries))
    parts: dict[Entry, tuple[list[Upload], list[Entry]]] = {}
    for entry in filter(_is_bundle, work if len(work) <= _MOST_PARTS else ()):
        with contextlib.suppress(Rejected, UsageError):
            inner, _ = _unwrapped(entry.children(), course, entry)
            found = _from_lms(inner)
            id = _exercise_named(entry, course)
            if id and not any(each.name in _PARTS_OF_A_PROJECT for each in inner):
                found = [replace(each, exercise=id) for each in found or plain.read(inner)]
            if found:
                parts[entry] = found, inner
    uploads = [upload for found, _ in parts.values() for upload in found]
    is_a_class = len({upload.sender.id for upload in uploads}) > 1 or (
        len(parts) == len(work) and all(upload.exercise for upload in uploads)
    )
    if len(parts) * 2 <= len(work) or not is_a_class:
        return [], entries
    return uploads, [each for entry in entries for each in parts.get(entry, ((), [entry]))[1]]


def _exercise_named(entry: Entry, course: Course) -> str:
    """The exercise whose id or number is all of a folder's or an archive's name."""
    name = archives.stem(entry.name)
    ids = {id for id in course.ids if words_of(id) == words_of(name)}
    ids = ids or (exercises_named(name, course) if _NUMBERED.fullmatch(name) else ids)
    return ids.pop() if len(ids) == 1 else ""


def _unwrapped(entries: list[Entry], course: Course, top: Entry) -> tuple[list[Entry], str]:
    """Zipping a class's folder puts that folder around it. A lone student's folder stays.

    Also gives the exercise that such a folder is named for.
    """
    inner, holder, exercise = entries, top, ""
    for _ in range(_MOST_WRAPPERS):
        work = list(filter(plain.is_work, inner))
        if len(work) != 1 or _from_lms(inner):
            break
        if not _is_bundle(work[0]):
            break
        try:
            inner, holder = work[0].children(), work[0]
        except Rejected:
            break
        exercise = _exercise_named(holder, course) or exercise
        is_named_so = holder.name == archives.stem(top.name) or "submissions" in holder.name
        if _from_lms(inner) or _is_a_class(inner, course, is_named_so):
            return inner, exercise
    return entries, ""


def _is_a_class(entries: list[Entry], course: Course, is_named_so: bool) -> bool:
    work = list(filter(plain.is_work, entries))
    if any(entry.name in _PARTS_OF_A_PROJECT for entry in work):
        return False
    named = {id for entry in work for id in exercises_named(entry.name, course)}
    if len(named) > 1 and all(len(entry.name) <= len("exercise-00.java") for entry in work):
        return False
    bundles = sum(map(_is_bundle, work))
    return bool(work) and (is_named_so or bundles > 1 or len(work) > 2)


def _by_sender(uploads: Sequence[Upload]) -> dict[Sender, list[Delivery]]:
    senders: dict[str, Sender] = {}
    groups: dict[str, dict[tuple[datetime | None, str, str], list[Upload]]] = {}
    for upload in uploads:
        id = upload.sender.id
        senders.setdefault(id, upload.sender)
        when = (upload.time, upload.title, upload.exercise)
        groups.setdefault(id, {}).setdefault(when, []).append(upload)
    return {
        senders[id]: sorted(
            (Delivery(tuple(group)) for group in deliveries.values()),
            # A file that the teacher added by hand has no time, and replaces the LMS's.
            key=lambda delivery: (delivery.time is None, delivery.time or 0),
            reverse=True,
        )
        for id, deliveries in groups.items()
    }
