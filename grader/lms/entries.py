"""The files and folders at one level of a download, alike on disk and in a zip."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NoReturn

from grader.course.submissions import archives
from grader.course.submissions.archives import Member, Members
from grader.course.submissions.files import File, in_folder, is_clutter, no_access, on_disk, refuse

_LONGEST_NAME = 600
"""No LMS or file system makes a longer one. A zip can hold one that takes seconds to match."""


class Entry(ABC):
    """Its methods raise Rejected."""

    name: str
    is_folder: bool
    unpacked = 0
    """The bytes that it would unpack to, if it is in a zip."""

    @abstractmethod
    def files(self) -> list[File]:
        """All the files in a folder, with paths from inside it. For a file, just that."""

    @abstractmethod
    def _list(self) -> list["Entry"]: ...

    def children(self) -> list["Entry"]:
        """What is at the top of a folder or zip."""
        if self.is_folder:
            found = self._list()
        else:
            found = _top_of(archives.open_archive(self.files()[0]), self.name)
        return sorted((each for each in found if not is_clutter(each.name)), key=lambda e: e.name)

    def _refuse_link(self) -> NoReturn:
        refuse(self.name, "is a link, which could lead outside the submission. Copy it in", "link")


class DiskEntry(Entry):
    def __init__(self, path: Path, private: Sequence[Path], skipped: Sequence[Path]) -> None:
        self.name, self.is_folder = path.name, os.path.isdir(path)
        self._path, self._private, self._skipped = path, private, skipped

    def files(self) -> list[File]:
        path = self._path
        if os.path.islink(path):
            self._refuse_link()
        if self.is_folder:
            return list(in_folder(path, self._private))
        if file := on_disk(path, self.name, path.parent):
            return [file]
        refuse(self.name, "is not an ordinary file. Save the code in a .py file", "unopened")

    def _list(self) -> list[Entry]:
        if os.path.islink(self._path):
            self._refuse_link()
        try:
            paths = [path for path in self._path.iterdir() if path not in self._skipped]
        except OSError as error:
            no_access(self.name, error)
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
        return _top_of(self._members, self.name)


class AbsentEntry(Entry):
    """A file that the download speaks of, and does not hold."""

    def __init__(self, name: str) -> None:
        self.name, self.is_folder = name, False

    def files(self) -> list[File]:
        refuse(
            self.name, "was handed in, and is not in the download. Download it again", "unopened"
        )

    def _list(self) -> list[Entry]:
        return []


def shared_start(names: Collection[str]) -> str:
    first, last = min(names, default=""), max(names, default="")
    return next((first[:n] for n, letter in enumerate(first) if letter != last[n]), first)


def _top_of(members: Members, holder: str) -> list[Entry]:
    """A path that leaves its own top folder is left for that folder to refuse."""
    entries: list[Entry] = []
    folders: dict[str, dict[str, Member]] = {}
    for path, member in members.items():
        top, slash, rest = re.sub(r"^(\./+)+", "", path).partition("/")
        if archives.escapes(top + slash):
            refuse(holder, f"holds a path that leaves the archive ({path}). Zip it again", "link")
        if len(top) > _LONGEST_NAME:
            top = f"{top[: _LONGEST_NAME // 2]}...{top[-_LONGEST_NAME // 2 :]}"
        if slash:
            inside = folders.setdefault(top, {})
            if rest := rest.lstrip("/"):
                inside[rest] = member
        elif top not in ("", "."):
            entries.append(_ZippedFile(top, member))
    return [*entries, *(_ZippedFolder(name, inside) for name, inside in folders.items())]
