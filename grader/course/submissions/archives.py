"""Lists the files in a zip or a tar archive, within the limits. Nothing is unpacked to disk."""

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
from grader.course.submissions import kinds
from grader.course.submissions.files import MAX_ENTRIES, File, is_clutter, refuse

if TYPE_CHECKING:
    from tarfile import TarFile, TarInfo
    from zipfile import ZipFile, ZipInfo

MAX_UNPACKED = 2 * 2**30
MAX_NESTING = 3
MAX_INNER_ZIP = 100 * 2**20
MAX_TAR, MAX_TAR_ENTRIES = 64 * 2**20, 10_000
"""A tar archive has no index, so it is unpacked in memory to be listed."""
_MAX_DIRECTORY = 64 * 2**20
_TOO_MANY = f"holds more than {MAX_ENTRIES:,} entries. Leave out what is not code"
_NAME = re.compile(r"(?i)\.(zip|tar|tgz|tar\.(gz|bz2|xz))$")
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"BZ": "bz2", b"\xfd7": "lzma"}
_DEFLATE, _DEFLATE64 = 8, 9
_METHODS = {_DEFLATE64: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}


@dataclass(frozen=True)
class Member:
    size: int
    is_link: bool
    open: Callable[[], IO[bytes]]
    """For a link, this gives its target."""


Members = Mapping[str, Member]
"""By path, as the archive gives it: it may lead anywhere."""


def has_archive_name(name: str) -> bool:
    return bool(_NAME.search(name))


def stem(name: str) -> str:
    return _NAME.sub("", name)


class Unzipper:
    """Opens archives, and archives in archives, under one set of limits."""

    def __init__(self) -> None:
        self._entries = self._unpacked = 0

    def open(self, file: File) -> list[File]:
        """The files in `file`, with paths from inside it."""
        members = open_archive(file, MAX_ENTRIES - self._entries)
        if kind := kinds.document_kind(list(members)):
            complaint = f"is {kind}, not Python. Hand in the .py file itself"
            refuse(file.path, complaint, "wrong-format")
        self._entries += len(members)
        self._unpacked += unpacked_size(members)
        check_size(file.path, self._unpacked)
        return files_among(members, file.path)

    def expand(self, file: File, depth: int = 0) -> list[File]:
        """The files in `file`, and in the archives among them."""
        if depth >= MAX_NESTING:
            complaint = f"is in archives more than {MAX_NESTING} deep. Zip your files once"
            refuse(file.path, complaint, "past-limit")
        files = []
        for member in self.open(file):
            inner = replace(
                member, path=f"{file.path}/{member.path}", order=file.order, archive=file
            )
            files += self.expand(inner, depth + 1) if has_archive_name(inner.name) else [inner]
        return files


def open_archive(file: File, most_entries: int = MAX_ENTRIES) -> Members:
    is_tar = kinds.is_tar(file.read(300))
    try:
        return _open_tar(file, most_entries) if is_tar else _open_zip(file, most_entries)
    except Rejected:
        raise
    except Exception:  # BadZipFile is only the commonest.
        what = "is not a whole tar archive" if is_tar else "is a damaged or incomplete zip"
        refuse(file.path, f"{what}. Make it again", "unopened")


def _open_tar(file: File, most_entries: int) -> Members:
    import tarfile

    too_large = (
        f"is a tar archive of over {MAX_TAR >> 20} MB or {MAX_TAR_ENTRIES:,} entries. "
        "Unpack it, or make a zip"
    )
    unpacked, module = io.BytesIO(), _COMPRESSORS.get(file.read(2))
    with file.open() as packed:
        stream = import_module(module).open(packed) if module else packed
        while block := stream.read(2**20):
            if unpacked.write(block) and unpacked.tell() > MAX_TAR:
                refuse(file.path, too_large, "past-limit")
    unpacked.seek(0)
    archive, members = tarfile.TarFile(fileobj=unpacked), dict[str, Member]()
    for count, info in enumerate(archive):
        if count >= min(most_entries, MAX_TAR_ENTRIES):
            refuse(file.path, too_large, "past-limit")
        if info.isfile() or info.islnk() or info.issym():
            size = members.get(info.linkname, info).size if info.islnk() else info.size
            members[info.name] = Member(size, info.issym(), partial(_from_tar, archive, info))
    return members


def _from_tar(archive: "TarFile", info: "TarInfo") -> IO[bytes]:
    stream = None if info.issym() else archive.extractfile(info)
    return stream or io.BytesIO(os.fsencode(info.linkname))


def _open_zip(file: File, most_entries: int) -> Members:
    import zipfile

    stream = file.open()
    try:
        if isinstance(stream, zipfile.ZipExtFile):  # Seeking in one means unpacking it again.
            stream.close()
            if file.size > MAX_INNER_ZIP:
                complaint = f"is over {MAX_INNER_ZIP >> 20} MB. Hand in only your own code"
                refuse(file.path, complaint, "past-limit")
            stream = io.BytesIO(file.read(MAX_INNER_ZIP))
        counter = _Counter(stream, file.path, most_entries)
        archive = zipfile.ZipFile(counter)
        counter.counting = False
    except Exception:
        stream.close()
        raise
    return {
        _name_of(info): Member(
            info.file_size,
            stat.S_ISLNK(info.external_attr >> 16),
            partial(_from_zip, archive, info),
        )
        for info in archive.infolist()
    }


def _from_zip(archive: "ZipFile", info: "ZipInfo") -> IO[bytes]:
    import copy

    try:
        return archive.open(info)
    except NotImplementedError:
        pass
    # Without long repeats, Deflate64 is the same as Deflate. The checksum shows whether it was.
    if info.compress_type == _DEFLATE64 and info.file_size <= MAX_INNER_ZIP // 10:
        (as_deflate := copy.copy(info)).compress_type = _DEFLATE
        try:
            return io.BytesIO(archive.read(as_deflate))
        except Exception:
            pass
    method = _METHODS.get(info.compress_type, f"method {info.compress_type}")
    refuse(
        _name_of(info),
        f"is packed with {method}, which Plygrade cannot read. The zip may well be sound: "
        "unpack it, and grade the folder",
        "unopened",
    )


class _Counter:
    """Counts a zip's entries as its directory is read, before any is parsed.

    The number that a zip declares is not the number that gets parsed.
    """

    def __init__(self, stream: IO[bytes], name: str, most: int) -> None:
        self.counting = True
        self._stream, self._name, self._most = stream, name, most

    def read(self, size: int = -1, /) -> bytes:
        if self.counting and size > _MAX_DIRECTORY:
            refuse(self._name, _TOO_MANY, "past-limit")
        data = self._stream.read(size)
        if self.counting and data.count(b"PK\x01\x02") > self._most:
            refuse(self._name, _TOO_MANY, "past-limit")
        return data

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return self._stream.seek(offset, whence)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def unpacked_size(members: Members) -> int:
    return sum(member.size for member in members.values())


def check_size(name: str, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED:
        refuse(name, "unpacks to more than 2 GB. Leave out what is not code", "past-limit")


def files_among(members: Members, holder: str) -> list[File]:
    """The ordinary files, without clutter. `holder` names the zip or folder that they are in."""
    environments = tuple(
        posixpath.normpath(name).removesuffix("pyvenv.cfg")
        for name in members
        if posixpath.normpath(name).endswith("/pyvenv.cfg")
    )
    files = []
    for name, member in members.items():
        if escapes(name):
            refuse(holder, f"holds a path that leaves the archive ({name}). Zip it again", "link")
        name = posixpath.normpath(name) + "/" * name.endswith("/")
        if name.endswith("/") or name.startswith(environments):
            continue
        if any(map(is_clutter, name.split("/"))):
            continue
        file = File(name, member.size, member.open)
        if not member.is_link:
            files.append(file)
        elif escapes(posixpath.join(posixpath.dirname(name), os.fsdecode(file.read(4096)))):
            refuse(holder, f"holds a link that leaves the archive ({name}). Remove it", "link")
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
