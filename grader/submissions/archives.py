"""Lists the files in a zip, within the limits. Nothing is unpacked to disk."""

import io
import os
import posixpath
import re
import stat
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import IO, TYPE_CHECKING, Any

from grader.languages.source import Rejected
from grader.submissions import kinds
from grader.submissions.files import MAX_ENTRIES, File, is_clutter, refuse

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_UNPACKED = 2 * 2**30
MAX_NESTING = 3
MAX_INNER_ZIP = 100 * 2**20
_MAX_DIRECTORY = 64 * 2**20
_TOO_MANY = f"holds more than {MAX_ENTRIES:,} entries. Leave out what is not code"


@dataclass(frozen=True)
class Member:
    archive: "ZipFile"
    info: "ZipInfo"

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.info.external_attr >> 16)

    def open(self) -> IO[bytes]:
        return self.archive.open(self.info)


Members = Mapping[str, Member]
"""By path, as the archive gives it: it may lead anywhere."""


class Unzipper:
    """Opens zips, and zips in zips, under one set of limits."""

    def __init__(self) -> None:
        self._entries = self._unpacked = 0

    def expand(self, file: File, depth: int = 0) -> list[File]:
        """The files in `file`, and in the zips among them."""
        if depth >= MAX_NESTING:
            refuse(file.path, f"is in archives more than {MAX_NESTING} deep. Zip your files once")
        members = open_zip(file, MAX_ENTRIES - self._entries)
        if kind := kinds.document_kind(list(members)):
            refuse(file.path, f"is {kind}, not Python. Hand in the .py file itself")
        self._entries += len(members)
        self._unpacked += unpacked_size(members)
        check_size(file.path, self._unpacked)
        files = []
        for member in files_among(members, file.path):
            inner = replace(
                member, path=f"{file.path}/{member.path}", order=file.order, archive=file
            )
            is_zip = inner.name.lower().endswith(".zip")
            files += self.expand(inner, depth + 1) if is_zip else [inner]
        return files


def open_zip(file: File, most_entries: int = MAX_ENTRIES) -> Members:
    import zipfile

    stream: IO[bytes] | None = None
    try:
        stream = file.open()
        if isinstance(stream, zipfile.ZipExtFile):  # Seeking in one means unpacking it again.
            stream.close()
            if file.size > MAX_INNER_ZIP:
                refuse(file.path, f"is over {MAX_INNER_ZIP >> 20} MB. Hand in only your own code")
            stream = io.BytesIO(file.read(MAX_INNER_ZIP))
        counter = _Counter(stream, file.path, most_entries)
        archive = zipfile.ZipFile(counter)
        counter.counting = False
    except Exception as error:  # BadZipFile is only the commonest.
        if stream:
            stream.close()
        if isinstance(error, Rejected):
            raise
        file.read(1)  # If it cannot be read at all, this says why.
        refuse(file.path, "is a damaged or incomplete zip. Make it again")
    return {_name_of(info): Member(archive, info) for info in archive.infolist()}


class _Counter:
    """Counts a zip's entries as its directory is read, before any is parsed.

    The number that a zip declares is not the number that gets parsed.
    """

    def __init__(self, stream: IO[bytes], name: str, most: int) -> None:
        self.counting = True
        self._stream, self._name, self._most = stream, name, most

    def read(self, size: int = -1, /) -> bytes:
        if self.counting and size > _MAX_DIRECTORY:
            refuse(self._name, _TOO_MANY)
        data = self._stream.read(size)
        if self.counting and data.count(b"PK\x01\x02") > self._most:
            refuse(self._name, _TOO_MANY)
        return data

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return self._stream.seek(offset, whence)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def unpacked_size(members: Members) -> int:
    return sum(member.info.file_size for member in members.values())


def check_size(name: str, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED:
        refuse(name, "unpacks to more than 2 GB. Leave out what is not code")


def files_among(members: Members, holder: str) -> list[File]:
    """The ordinary files, without clutter. `holder` names the zip or folder that they are in."""
    environments = tuple(
        name.removesuffix("pyvenv.cfg") for name in members if name.endswith("/pyvenv.cfg")
    )
    files = []
    for name, member in members.items():
        if escapes(name):
            refuse(holder, f"holds a path that leaves the archive ({name}). Zip it again")
        name = posixpath.normpath(name) + "/" * name.endswith("/")
        if name.endswith("/") or name.startswith(environments):
            continue
        if any(map(is_clutter, name.split("/"))):
            continue
        file = File(name, member.info.file_size, member.open)
        if not member.is_link:
            files.append(file)
        elif escapes(posixpath.join(posixpath.dirname(name), os.fsdecode(file.read(4096)))):
            refuse(holder, f"holds a link that leaves the archive ({name}). Remove it")
    return files


def _name_of(info: "ZipInfo") -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so.
        try:
            name = name.encode("cp437").decode("utf-8")
        except UnicodeError:
            name = info.filename
    return name.replace("\\", "/")


def escapes(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/|\.\.(/|$)", posixpath.normpath(name)))
