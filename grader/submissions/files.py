"""Lists the files in a folder or zip, within the limits. Nothing is unpacked to disk."""

import io
import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, NoReturn

from grader.submissions import kinds
from grader.submissions.model import Rejected

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_ENTRIES = 200_000
MAX_UNPACKED = 2 * 2**30
MAX_NESTING = 3
MAX_INNER_ZIP = 100 * 2**20
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}


@dataclass(frozen=True)
class File:
    path: str
    """From the top of what was handed in, with "/" between the parts."""
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def read(self, most: int) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(most)
        except Rejected:
            raise
        except OSError as error:
            refuse(self.path, f"cannot be read ({error.strerror or error}). Hand it in again")
        except Exception:  # Each of a zip's compression methods fails in its own way.
            refuse(self.path, "is damaged, or locked with a password. Zip it again without one")


def open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def refuse(name: str, complaint: str) -> NoReturn:
    raise Rejected("unreadable", f"{name} {complaint}.", name)


def is_clutter(part: str) -> bool:
    """Whether a file or folder is one that editors, git and Python leave beside the work."""
    return part in _CLUTTER or (part.startswith(".") and part not in (".", ".."))


def is_within(path: Path, folders: Sequence[Path]) -> bool:
    return any(path.is_relative_to(os.path.realpath(folder)) for folder in folders)


def on_disk(path: Path, name: str, top: Path, private: Sequence[Path] = ()) -> File | None:
    """A regular file below `top`. One that is a link to anywhere else refuses to be read."""
    real = Path(os.path.realpath(path))
    if is_within(real, private) or not is_within(real, [top]):
        return File(name, 0, partial(refuse, name, "leads outside the submission. Copy it in"))
    try:
        status = real.stat()
    except (OSError, ValueError):
        return None
    return (
        File(name, status.st_size, partial(open_binary, real))
        if stat.S_ISREG(status.st_mode)
        else None
    )


def in_folder(top: Path, private: Sequence[Path] = ()) -> Iterator[File]:
    pending, entries = [""], 0
    while pending:
        below = pending.pop()
        try:
            with os.scandir(top / below) as listing:
                found = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            refuse(below or top.name, f"cannot be read ({error.strerror}). Hand it in again")
        entries += len(found)
        if entries > MAX_ENTRIES:
            refuse(top.name, f"holds more than {MAX_ENTRIES:,} files. Hand in only your own code")
        if below and any(entry.name == "pyvenv.cfg" for entry in found):
            continue
        for entry in found:
            if is_clutter(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{below}{entry.name}/")
            elif file := on_disk(Path(entry.path), below + entry.name, top, private):
                yield file


class Unzipper:
    """Opens zips, and zips in zips, under one set of limits."""

    def __init__(self) -> None:
        self._entries = self._unpacked = 0

    def expand(self, file: File, depth: int = 0) -> list[File]:
        """The files in `file`, and in the zips among them."""
        files = []
        for inner in self.members(file, depth):
            is_zip = inner.name.lower().endswith(".zip")
            files += self.expand(inner, depth + 1) if is_zip else [inner]
        return files

    def members(self, file: File, depth: int = 0) -> list[File]:
        if depth >= MAX_NESTING:
            refuse(file.path, f"is in archives more than {MAX_NESTING} deep. Zip your files once")
        archive = self._open(file, depth)
        if kind := kinds.document_kind(archive.namelist()):
            refuse(file.path, f"is {kind}, not Python. Hand in the .py file itself")
        members = {_name_of(member): member for member in archive.infolist()}
        environments = tuple(
            name.removesuffix("pyvenv.cfg") for name in members if name.endswith("/pyvenv.cfg")
        )
        files = []
        for name, member in members.items():
            if _escapes(name):
                refuse(file.path, f"holds a path that leaves the archive ({name}). Zip it again")
            name = posixpath.normpath(name) + "/" * name.endswith("/")
            if name.endswith("/") or name.startswith(environments):
                continue
            if any(map(is_clutter, name.split("/"))):
                continue
            inner = File(f"{file.path}/{name}", member.file_size, partial(archive.open, member))
            if not stat.S_ISLNK(member.external_attr >> 16):
                files.append(inner)
            elif _escapes(posixpath.join(posixpath.dirname(name), os.fsdecode(inner.read(4096)))):
                refuse(file.path, f"holds a link that leaves the archive ({name}). Remove it")
        return files

    def _open(self, file: File, depth: int) -> "ZipFile":
        import zipfile

        if depth and file.size > MAX_INNER_ZIP:
            refuse(file.path, f"is over {MAX_INNER_ZIP // 2**20} MB. Hand in only your own code")
        stream = io.BytesIO(file.read(MAX_INNER_ZIP)) if depth else file.open()
        try:
            archive = zipfile.ZipFile(stream)
        except Exception:  # BadZipFile is only the commonest.
            stream.close()
            refuse(file.path, "is a damaged or incomplete zip. Make it again")
        self._entries += len(archive.infolist())
        self._unpacked += sum(member.file_size for member in archive.infolist())
        if self._entries > MAX_ENTRIES:
            refuse(
                file.path, f"holds more than {MAX_ENTRIES:,} entries. Leave out what is not code"
            )
        if self._unpacked > MAX_UNPACKED:
            refuse(file.path, "unpacks to more than 2 GB. Leave out what is not code")
        return archive


def _name_of(member: "ZipInfo") -> str:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so.
        try:
            name = name.encode("cp437").decode("utf-8")
        except UnicodeError:
            name = member.filename
    return name.replace("\\", "/")


def _escapes(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/|\.\.(/|$)", posixpath.normpath(name)))
