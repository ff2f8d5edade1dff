"""One interface to the files and folders of a download, whether on disk or in an archive."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NoReturn

from grader.course.submissions import archives
from grader.course.submissions.archives import Member, Members
from grader.course.submissions.files import (
    File,
    file_on_disk,
    files_in_folder,
    is_clutter,
    refuse,
    refuse_no_access,
)

_MAX_NAME_LENGTH = 600
"""Longer names are shortened, because matching a huge name against a pattern can take seconds.

No LMS or file system makes such a name, but a zip can hold one.
"""


class Entry(ABC):
    """A file or folder in a download. Each method raises Rejected if the entry cannot be read."""

    name: str
    is_folder: bool
    unpacked = 0
    """The entry's unpacked size in bytes if it is inside an archive, and otherwise 0."""

    @abstractmethod
    def files(self) -> list[File]:
        """Return all files below a folder, with paths relative to it. For a file, return itself."""

    @abstractmethod
    def _list(self) -> list["Entry"]:
        """Return the entries directly inside a folder, in any order."""

    def children(self) -> list["Entry"]:
        """Return the entries directly inside a folder or archive, sorted by name.

        Clutter such as `.DS_Store` is left out.
        """
        if self.is_folder:
            found = self._list()
        else:
            found = _top_level_entries(archives.open_archive(self.files()[0]), self.name)
        return sorted((each for each in found if not is_clutter(each.name)), key=lambda e: e.name)

    def _refuse_link(self) -> NoReturn:
        refuse(self.name, "is a link, which could lead outside the submission. Copy it in", "link")


class DiskEntry(Entry):
    """A file or folder on disk.

    `private` lists the course's private folders. A link into one of them cannot be read. `skipped`
    lists the paths that `children` leaves out.
    """

    def __init__(self, path: Path, private: Sequence[Path], skipped: Sequence[Path]) -> None:
        self.name, self.is_folder = path.name, os.path.isdir(path)
        self._path, self._private, self._skipped = path, private, skipped

    def files(self) -> list[File]:
        path = self._path
        if os.path.islink(path):
            self._refuse_link()
        if self.is_folder:
            return list(files_in_folder(path, self._private))
        if file := file_on_disk(path, self.name, path.parent):
            return [file]
        refuse(self.name, "is not an ordinary file. Save the code in a .py file", "unopened")

    def _list(self) -> list[Entry]:
        if os.path.islink(self._path):
            self._refuse_link()
        try:
            paths = [path for path in self._path.iterdir() if path not in self._skipped]
        except OSError as error:
            refuse_no_access(self.name, error)
        return [DiskEntry(path, self._private, self._skipped) for path in paths]


class _ZippedFile(Entry):
    def __init__(self, name: str, member: Member) -> None:
        self.name, self.is_folder, self.unpacked = name, False, member.size
        self._member = member

    def files(self) -> list[File]:
        if self._member.is_link:
            self._refuse_link()
        archives.check_size(self.name, self.unpacked)
        return [File(self.name, self.unpacked, self._member.open)]

    def _list(self) -> list[Entry]:
        return []


class _ZippedFolder(Entry):
    def __init__(self, name: str, members: Members) -> None:
        self.name, self.is_folder, self.unpacked = name, True, archives.unpacked_size(members)
        self._members = members

    def files(self) -> list[File]:
        archives.check_size(self.name, self.unpacked)
        return archives.files_among(self._members, self.name)

    def _list(self) -> list[Entry]:
        return _top_level_entries(self._members, self.name)


class AbsentEntry(Entry):
    """A file that the LMS says was handed in, but that is missing from the download."""

    def __init__(self, name: str) -> None:
        self.name, self.is_folder = name, False

    def files(self) -> list[File]:
        refuse(
            self.name, "was handed in, and is not in the download. Download it again", "unopened"
        )

    def _list(self) -> list[Entry]:
        return []


def common_prefix(names: Collection[str]) -> str:
    """Return the longest text that all of the names start with."""
    first, last = min(names, default=""), max(names, default="")
    return next((first[:n] for n, letter in enumerate(first) if letter != last[n]), first)


def _top_level_entries(members: Members, holder: str) -> list[Entry]:
    """Return the top-level files and folders among an archive's members.

    `holder` is the name to use in an error. Only the first part of each path is checked here. A
    path such as `ada/../../x` is rejected when `ada` is read, so it affects only that student.
    """
    entries: list[Entry] = []
    folders: dict[str, dict[str, Member]] = {}
    for path, member in members.items():
        top, slash, rest = re.sub(r"^(\./+)+", "", path).partition("/")
        if archives.escapes_archive(top + slash):
            refuse(holder, f"holds a path that leaves the archive ({path}). Zip it again", "link")
        if len(top) > _MAX_NAME_LENGTH:
            top = f"{top[: _MAX_NAME_LENGTH // 2]}...{top[-_MAX_NAME_LENGTH // 2 :]}"
        if slash:
            inside = folders.setdefault(top, {})
            if rest := rest.lstrip("/"):
                inside[rest] = member
        elif top not in ("", "."):
            entries.append(_ZippedFile(top, member))
    return [*entries, *(_ZippedFolder(name, inside) for name, inside in folders.items())]
