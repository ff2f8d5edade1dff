"""Reads the packs that markers send back, from folders or archives.

Only a few files are read, by their fixed names. Nothing is unpacked to the disk or run, and no link
is followed out of a pack.
"""

import contextlib
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from grader import writing
from grader.classroom.decisions import edits
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    EDITS,
    HEADINGS,
    RUBRIC,
    TeacherFiles,
)
from grader.classroom.digests import digest
from grader.classroom.outputs import folder
from grader.classroom.packs import contents as pack_format
from grader.classroom.packs.contents import PackContents, parse_contents
from grader.classroom.packs.opening import MARKERS_FILES, is_pack, marker_files, written_digests
from grader.classroom.record.packs import PackState
from grader.course.languages.source import Rejected
from grader.course.submissions import archives, file_types
from grader.course.submissions.files import File, file_on_disk, open_binary
from grader.errors import UsageError
from grader.lms import tables

_TIMED_FILES = (folder.PACK, ADJUSTMENTS, RUBRIC)
_ZIP_PRECISION = 2.0
_FIRST_ZIP_YEAR = 1980
"""The year that a zip has for a file without a time."""
_FindFile = Callable[[str], File | None]
"""A function that returns a pack's file by its name, or None if there is none."""


@dataclass(frozen=True)
class ReturnedPack:
    """A pack as its marker has sent it."""

    path: Path
    contents: PackContents
    digest: str
    """The digest of its list of contents."""
    files: TeacherFiles
    state: PackState
    unread: list[str]
    """The names of files that the marker has written, but that no merge reads."""


def read_returned(path: Path) -> list[ReturnedPack]:
    """Return the packs at a path: a pack, a folder of packs or zips, or an archive with packs.

    Raise UsageError if there is none, or if one is damaged or past a limit.
    """
    if not os.path.exists(path):
        raise UsageError(f"{path} does not exist. Name a marker's pack, or its zip.")
    try:
        packs = list(_in_folder(path) if path.is_dir() else _in_archive(path))
    except Rejected as rejected:
        raise UsageError(f"{rejected} Nothing was changed.") from None
    if not packs:
        raise UsageError(
            f"{path} is not a whole pack: it has no {folder.PACK}. Nothing was changed. Name the "
            "folder that `grade split` wrote for a marker, or its zip."
        )
    return packs


def state_of(files: TeacherFiles) -> PackState:
    """Return the state of a pack's files, without times. Raise UsageError if one is invalid."""
    keys = [edits.row_key(n, row.cells) for n in (ADJUSTMENTS, RUBRIC) for row in files.rows(n)]
    return PackState(digest(sorted(map(ascii, keys))), edits.count_saves(files))


def _in_folder(top: Path) -> Iterator[ReturnedPack]:
    inner = sorted(each.parent for each in top.glob(f"[!.]*/{folder.PACK}"))
    for path in [top] if is_pack(top) else [each for each in inner if not each.is_symlink()]:
        pack = _read(path, partial(_on_disk, path))
        created, *lists = ((path / name).stat().st_mtime for name in _TIMED_FILES)
        yield replace(pack, state=replace(pack.state, modified=max(lists), created=created))
    for path in () if is_pack(top) else sorted(top.glob("[!.]*.[zZ][iI][pP]")):
        yield from _in_archive(path)


def _in_archive(path: Path) -> Iterator[ReturnedPack]:
    archive = File(str(path), path.stat().st_size, partial(open_binary, path))
    if not (path.is_file() and file_types.is_archive(archive.read(file_types.HEAD_BYTES))):
        return
    members = archives.open_archive(archive)
    archives.check_size(str(path), archives.unpacked_size(members))
    files = {each.path: each for each in archives.files_among(members, str(path))}
    times = {posixpath.normpath(name): _time_of(each) for name, each in members.items()}
    for top in sorted(posixpath.dirname(n) for n, e in files.items() if e.name == folder.PACK):
        pack = _read(path / top, partial(_member, files, top))
        created, *lists = (times[posixpath.join(top, name)] for name in _TIMED_FILES)
        state = replace(pack.state, modified=max(lists), created=created, precision=_ZIP_PRECISION)
        yield replace(pack, state=state)


def _time_of(member: archives.Member) -> float:
    """Return when a zip's file was written, or 0 if the zip does not say."""
    if member.date and member.date[0] > _FIRST_ZIP_YEAR:
        with contextlib.suppress(ValueError, OverflowError):
            return datetime(*member.date).timestamp()
    return 0.0


def _on_disk(pack: Path, name: str) -> File | None:
    file = file_on_disk(pack / name, str(pack / name), pack)
    if file and (pack / name).is_symlink():
        raise UsageError(
            f"{pack / name} is a link. Nothing was changed. Put the file itself there."
        )
    return file


def _member(files: Mapping[str, File], top: str, name: str) -> File | None:
    return files.get(posixpath.join(top, name))


def _read(path: Path, find: _FindFile) -> ReturnedPack:
    def read(name: str, max_bytes: int = tables.MAX_BYTES) -> bytes:
        """Return a file's contents, or no bytes if it is absent."""
        file = find(name)
        if file and file.size > max_bytes:
            raise UsageError(
                f"{path / name} is over {max_bytes >> 20} MB, the limit. Nothing was changed. "
                "Ask the marker for the pack again."
            )
        return file.read(file.size + 1) if file else b""

    listed = read(folder.PACK, pack_format.MAX_BYTES)
    contents = parse_contents(listed, path / folder.PACK)
    own = {name: read(name) for name in MARKERS_FILES}
    for name in own.keys() - {EDITS}:
        if not own[name].strip():
            raise UsageError(
                f"{path / name} is missing or empty, so the marker's rows may be lost. Nothing was "
                "changed. Ask the marker for the whole pack again."
            )
    files = marker_files(path, contents.policy, own)
    unread = [name for name in HEADINGS if name not in own and find(name)]
    made = written_digests(read(pack_format.WRITTEN))
    table = read(folder.GRADES)
    if made and table and not writing.is_own_file(folder.GRADES, table, made):
        unread.append(folder.GRADES)
    return ReturnedPack(path, contents, writing.digest(listed), files, state_of(files), unread)
