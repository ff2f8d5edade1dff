"""Lists the files in a zip or tar archive, within size limits. Nothing is unpacked to disk."""

import io
import os
import posixpath
import re
import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any

from grader.course.languages.source import Rejected
from grader.course.submissions import file_types
from grader.course.submissions.files import MAX_ENTRIES, File, is_clutter, refuse

if TYPE_CHECKING:
    from tarfile import TarFile, TarInfo
    from zipfile import ZipFile, ZipInfo

MAX_UNPACKED = 2 * 2**30
MAX_NESTING = 3
MAX_INNER_ZIP = 100 * 2**20
MAX_TAR_ENTRIES = 10_000
MAX_TAR = 64 * 2**20
"""The most bytes that a tar may unpack to. It has no index, so it is unpacked in memory."""
_MAX_DIRECTORY = 64 * 2**20
_TOO_MANY_ENTRIES = f"holds more than {MAX_ENTRIES:,} entries. Leave out what is not code"
_ARCHIVE_SUFFIX = re.compile(r"(?i)\.(zip|tar|tgz|tar\.(gz|bz2|xz))$")
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"BZ": "bz2", b"\xfd7": "lzma"}
_MAX_LINK_LENGTH = 4096
_UTF8_FLAG = 0x800
_DEFLATE = 8
_DEFLATE64 = 9
_METHODS = {_DEFLATE64: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}


@dataclass(frozen=True)
class Member:
    """One entry of an archive."""

    size: int
    is_link: bool
    open: Callable[[], IO[bytes]]
    """A function that opens the entry for reading. For a link, the content is the link's target."""
    date: tuple[int, int, int, int, int, int] | None = None
    """When a zip says that the file was written, from the year to the second, in local time."""


Members = Mapping[str, Member]
"""The entries of an archive by path. The paths are unchecked, and may lead outside it."""


def has_archive_name(name: str) -> bool:
    return bool(_ARCHIVE_SUFFIX.search(name))


def stem(name: str) -> str:
    """Return an archive's name without its suffix, such as ".zip" or ".tar.gz"."""
    return _ARCHIVE_SUFFIX.sub("", name)


class Unzipper:
    """Opens a student's archives, including nested ones, under one shared set of limits."""

    def __init__(self) -> None:
        self._entries = self._unpacked = 0

    def open(self, file: File) -> list[File]:
        """Return the files in an archive, by their paths in it. Inner archives stay closed."""
        members = open_archive(file, MAX_ENTRIES - self._entries)
        if document := file_types.describe_document(list(members)):
            complaint = f"is {document}, not Python. Hand in the .py file itself"
            refuse(file.path, complaint, "wrong-format")
        self._entries += len(members)
        self._unpacked += unpacked_size(members)
        check_size(file.path, self._unpacked)
        return files_among(members, file.path)

    def expand(self, file: File, depth: int = 0) -> list[File]:
        """Return the files in an archive, and in any archives inside it.

        Each file's path starts with the path of its archive, as in "work.zip/solution.py".
        """
        if depth >= MAX_NESTING:
            complaint = f"is in archives more than {MAX_NESTING} deep. Zip your files once"
            refuse(file.path, complaint, "past-limit")
        files = []
        for member in self.open(file):
            inner = replace(
                member, path=f"{file.path}/{member.path}", order=file.order, archive=file
            )
            if has_archive_name(inner.name):
                files += self.expand(inner, depth + 1)
            else:
                files.append(inner)
        return files


def open_archive(file: File, max_entries: int = MAX_ENTRIES) -> Members:
    """Return the entries of a zip or tar archive. Raise Rejected if it is damaged or too large."""
    is_tar = file_types.is_tar(file.read(file_types.HEAD_BYTES))
    try:
        return _open_tar(file, max_entries) if is_tar else _open_zip(file, max_entries)
    except Rejected:
        raise
    except Exception:  # A damaged archive raises many types of error, not only BadZipFile.
        what = "is not a whole tar archive" if is_tar else "is a damaged or incomplete zip"
        refuse(file.path, f"{what}. Make it again", "unopened")


def _open_tar(file: File, max_entries: int) -> Members:
    import tarfile

    too_large = (
        f"is a tar archive of over {MAX_TAR >> 20} MB or {MAX_TAR_ENTRIES:,} entries. "
        "Unpack it, or make a zip"
    )
    unpacked = io.BytesIO()
    module = _COMPRESSORS.get(file.read(2))
    with file.open() as packed:
        stream = import_module(module).open(packed) if module else packed
        while block := stream.read(2**20):
            unpacked.write(block)
            if unpacked.tell() > MAX_TAR:
                refuse(file.path, too_large, "past-limit")
    unpacked.seek(0)
    archive = tarfile.TarFile(fileobj=unpacked)
    members: dict[str, Member] = {}
    for count, info in enumerate(archive):
        if count >= min(max_entries, MAX_TAR_ENTRIES):
            refuse(file.path, too_large, "past-limit")
        if info.isfile() or info.islnk() or info.issym():
            size = members.get(info.linkname, info).size if info.islnk() else info.size
            members[info.name] = Member(
                size, info.issym(), partial(_open_tar_member, archive, info)
            )
    return members


def _open_tar_member(archive: "TarFile", info: "TarInfo") -> IO[bytes]:
    stream = None if info.issym() else archive.extractfile(info)
    return stream or io.BytesIO(os.fsencode(info.linkname))


def _open_zip(file: File, max_entries: int) -> Members:
    import zipfile

    stream = file.open()
    try:
        # Read a zip inside a zip into memory. Otherwise each seek would unpack it again.
        if isinstance(stream, zipfile.ZipExtFile):
            stream.close()
            if file.size > MAX_INNER_ZIP:
                complaint = f"is over {MAX_INNER_ZIP >> 20} MB. Hand in only your own code"
                refuse(file.path, complaint, "past-limit")
            stream = io.BytesIO(file.read(MAX_INNER_ZIP))
        counter = _EntryCounter(stream, file.path, max_entries)
        archive = zipfile.ZipFile(counter)
        counter.counting = False
    except Exception:
        stream.close()
        raise
    return {
        _member_name(info): Member(
            info.file_size,
            stat.S_ISLNK(info.external_attr >> 16),
            partial(_open_zip_member, archive, info),
            info.date_time,
        )
        for info in archive.infolist()
    }


def _open_zip_member(archive: "ZipFile", info: "ZipInfo") -> IO[bytes]:
    import copy

    try:
        return archive.open(info)
    except NotImplementedError:
        pass
    # Data without long repeats is the same in Deflate64 as in Deflate, so try to read it as that.
    # The checksum fails if it was not the same.
    if info.compress_type == _DEFLATE64 and info.file_size <= MAX_INNER_ZIP // 10:
        as_deflate = copy.copy(info)
        as_deflate.compress_type = _DEFLATE
        try:
            return io.BytesIO(archive.read(as_deflate))
        except Exception:
            pass
    method = _METHODS.get(info.compress_type, f"method {info.compress_type}")
    refuse(
        _member_name(info),
        f"is packed with {method}, which Plygrade cannot read. The zip may well be sound: "
        "unpack it, and grade the folder",
        "unopened",
    )


class _EntryCounter:
    """Wraps a zip's stream, and counts the entries in its directory before `zipfile` parses them.

    The number of entries that a zip declares cannot be trusted, because `zipfile` ignores it.
    """

    def __init__(self, stream: IO[bytes], name: str, max_entries: int) -> None:
        self.counting = True
        self._stream = stream
        self._name = name
        self._max_entries = max_entries

    def read(self, size: int = -1, /) -> bytes:
        if self.counting and size > _MAX_DIRECTORY:
            refuse(self._name, _TOO_MANY_ENTRIES, "past-limit")
        data = self._stream.read(size)
        if self.counting and data.count(b"PK\x01\x02") > self._max_entries:
            refuse(self._name, _TOO_MANY_ENTRIES, "past-limit")
        return data

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return self._stream.seek(offset, whence)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def unpacked_size(members: Members) -> int:
    return sum(member.size for member in members.values())


def check_size(name: str, unpacked: int) -> None:
    """Raise Rejected if the archive `name` unpacks to more bytes than the limit."""
    if unpacked > MAX_UNPACKED:
        refuse(name, "unpacks to more than 2 GB. Leave out what is not code", "past-limit")


def files_among(members: Members, holder: str) -> list[File]:
    """Return the regular files among an archive's entries.

    Hidden files, caches and virtual environments are left out. Raise Rejected if a path or a link
    leads out of the archive. `holder` is the name of the archive or folder, for that error's
    message.
    """
    environments = tuple(
        posixpath.normpath(name).removesuffix("pyvenv.cfg")
        for name in members
        if posixpath.normpath(name).endswith("/pyvenv.cfg")
    )
    files = []
    for name, member in members.items():
        if escapes_archive(name):
            refuse(holder, f"holds a path that leaves the archive ({name}). Zip it again", "link")
        if name.endswith("/"):  # This entry is a folder.
            continue
        name = posixpath.normpath(name)
        if name.startswith(environments) or any(map(is_clutter, name.split("/"))):
            continue
        file = File(name, member.size, member.open)
        if not member.is_link:
            files.append(file)
        elif escapes_archive(
            posixpath.join(posixpath.dirname(name), os.fsdecode(file.read(_MAX_LINK_LENGTH)))
        ):
            refuse(holder, f"holds a link that leaves the archive ({name}). Remove it", "link")
    return files


def _member_name(info: "ZipInfo") -> str:
    """Return the path of a zip's entry, decoded correctly and with "/" as the separator."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:  # macOS writes UTF-8 names without setting the flag.
        try:
            name = name.encode("cp437").decode("utf-8")
        except UnicodeError:
            name = info.filename
    return name.replace("\\", "/")


def escapes_archive(name: str) -> bool:
    """Return whether a path in an archive is absolute, or leads out of the archive with ".."."""
    return bool(re.match(r"/|[A-Za-z]:/|\.\.(/|$)", posixpath.normpath(name)))
