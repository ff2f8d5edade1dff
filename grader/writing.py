"""Writes files safely. All commands use this module to write their output.

No file is ever left half written: each is first written as a hidden draft in the same folder, and
then renamed. A draft's name depends only on its destination, so running a killed command again
replaces any draft that was left behind.

`publish` also makes sure that a file which the user has edited is never overwritten.
"""

import contextlib
import errno
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from grader.errors import UsageError

if TYPE_CHECKING:
    import zipfile

KEPT = "kept"
"""The subfolder to which a user's file is moved when one of ours has to take its place."""

_UNIX = 3
"""The number by which a zip says that its permission bits are those of Unix."""

OwnFiles = set[tuple[str, str]]
"""The name and digest of each file that earlier runs of a command wrote to a folder."""
IfEdited = Callable[[str], Literal["keep", "set aside"]]
"""A callback that gets the name of a user's file that is in the way, and says what to do with it.

It may also raise an exception, and then nothing is written.
"""


class CannotWrite(UsageError):
    """A file could not be written. The message names the file, the cause and the fix."""


@dataclass
class Published:
    """A record of the output files written to a folder, and of the user's files that were kept."""

    names: list[str] = field(default_factory=list)
    """The names of all the output files, whether or not they had to be written."""
    changed: list[str] = field(default_factory=list)
    """The names of the files that were written."""
    kept: list[str] = field(default_factory=list)
    """The names of the files that were not written, so as to keep the user's own version."""
    set_aside: dict[str, Path] = field(default_factory=dict)
    """The new path of each file of the user's that was moved out of the way, by its old name."""


def replace(path: Path, data: bytes) -> None:
    """Write a file atomically, overwriting whatever is there."""
    with _drafts(path) as drafts:
        drafts.write(path, data).replace(path)


def create(path: Path, data: bytes) -> bool:
    """Write a file unless it already exists. Return whether it was written."""
    if is_new := not os.path.lexists(path):
        replace(path, data)
    return is_new


def create_folder(path: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Create a new folder atomically, so that it appears with all of its files at once.

    `files` has the name and the contents of each.
    """
    import shutil

    draft = _draft_path(path)
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with _drafts(path) as drafts:
            for name, data in files:
                drafts.write(draft / name, data).replace(draft / name)
            draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(
    folder: Path,
    files: Iterable[tuple[str, bytes | None]],
    made: OwnFiles,
    remember: Callable[[OwnFiles], None],
    if_edited: IfEdited = lambda name: "set aside",
) -> Published:
    """Bring a command's output files in a folder up to date, without losing the user's edits.

    `files` has the name and contents of each file. None as the contents leaves that file as it is.
    `made` has the name and digest of each file that earlier runs wrote. Such a file is replaced or
    removed unless it has been edited. For any other file that is in the way, `if_edited` gets its
    name, and says whether to keep it or move it aside. `remember` must store its argument, which is
    to be passed as `made` the next time.

    No existing file is changed until all the new ones have been written under temporary names.
    """
    result = Published()
    digests: dict[str, str | None] = {}
    pending: dict[str, Path] = {}
    in_the_way = set()
    with _drafts(folder) as drafts:
        for name, data in files:
            path = folder / name
            digests[name] = None if data is None else digest(data)
            if data is None or (existing := read(path)) == data:
                _draft_path(path).unlink(missing_ok=True)
                continue
            if os.path.lexists(path) and not is_own_file(name, existing, made):
                if if_edited(name) == "keep":
                    result.kept.append(name)
                    continue
                in_the_way.add(name)
            pending[name] = drafts.write(path, data)
        left_alone = {name for name, each in digests.items() if each is None}
        now_made = {(name, each) for name, each in digests.items() if each}
        now_made |= {(name, each) for name, each in made if name in left_alone}
        # If the command is killed from here on, old and new files may be mixed in the folder.
        # So record both as ours first.
        remember(made | now_made)
        for name in sorted({name for name, _ in made} - digests.keys()):
            _remove_if_ours(folder, name, made)
        for name, draft in pending.items():
            if name in in_the_way:
                result.set_aside[name] = set_aside(folder, name)
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder / name)
    remember(now_made)
    result.names = list(digests)
    result.changed = list(pending)
    return result


def add_to_zip(archive: "zipfile.ZipFile", name: str, data: bytes) -> None:
    """Add a file to a zip with a fixed date, so that the same files always make the same zip."""
    import zipfile

    entry = zipfile.ZipInfo(name)
    entry.create_system = _UNIX  # Otherwise Windows would write another byte.
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def digest(data: bytes) -> str:
    """Return the SHA-256 of a file's contents, ignoring line endings.

    Git on Windows may change the line endings, and that must not count as an edit.
    """
    return _sha256(data.replace(b"\r\n", b"\n"))


def is_own_file(name: str, data: bytes | None, made: OwnFiles) -> bool:
    """Return whether a file with these contents was written by Plygrade, and is unedited.

    `made` has the name and digest of each file that Plygrade wrote earlier.
    """
    return data is not None and ((name, digest(data)) in made or (name, _sha256(data)) in made)


def read(path: Path) -> bytes | None:
    """Return a file's contents, or None if it is not a regular file that can be read."""
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            return path.read_bytes()
    return None


def _sha256(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()


def _remove_if_ours(folder: Path, name: str, made: OwnFiles) -> None:
    """Delete a file if Plygrade wrote it and nobody has edited it, and any folders left empty.

    `made` has the name and digest of each file that Plygrade wrote earlier.
    """
    path = folder / name
    if is_own_file(name, read(path), made) and path.resolve().is_relative_to(folder.resolve()):
        path.unlink()
        _remove_if_empty(folder / parent for parent in list(Path(name).parents)[:-1])


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def set_aside(folder: Path, name: str) -> Path:
    """Move a file into the subfolder `kept`, under an unused name. Return its new path."""
    path = Path(name)
    choices = (folder / KEPT / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    kept = next(choice for choice in choices if not os.path.lexists(choice))
    kept.parent.mkdir(exist_ok=True)
    return (folder / name).rename(kept)


def _draft_path(path: Path) -> Path:
    return path.with_name(f".plygrade-draft-{zlib.crc32(ascii(path.name).encode()):08x}")


class _Drafts:
    """Writes drafts: hidden temporary files that the caller then renames to their final paths.

    It records them, so that they can be removed after a failure.
    """

    def __init__(self) -> None:
        self.destinations: dict[str, Path] = {}
        """The final path of each draft, by the draft's own path."""
        self.new_folders: list[Path] = []

    def write(self, path: Path, data: bytes) -> Path:
        """Write `data` to a hidden temporary file beside `path`, and return that file's path."""
        draft = _draft_path(path)
        if not path.parent.is_dir():
            self.new_folders[:0] = [each for each in path.parents if not os.path.lexists(each)]
            path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        self.destinations[str(draft)] = path
        with draft.open("xb") as file:
            if path.is_file():  # Keep its permissions, in case its owner has made it private.
                draft.chmod(path.stat().st_mode & 0o777 | 0o200)
            file.write(data)
        return draft


@contextlib.contextmanager
def _drafts(target: Path) -> Iterator[_Drafts]:
    """Yield a writer of temporary files, and clean up after it if the `with` block raises.

    The clean-up removes the temporary files, and the folders that were made for them. An OSError is
    raised again as CannotWrite.
    """
    drafts = _Drafts()
    try:
        yield drafts
    except BaseException as error:
        for draft in drafts.destinations:
            with contextlib.suppress(OSError):
                os.unlink(draft)
        _remove_if_empty(drafts.new_folders)
        if isinstance(error, OSError):
            raise _write_error(
                error, drafts.destinations.get(str(error.filename), target)
            ) from error
        raise


def _write_error(error: OSError, path: Path) -> CannotWrite:
    fix = "Choose another folder"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        fix = "Free some disk space"
    elif isinstance(error, PermissionError):
        fix = "Close any program that has it open and check the folder's permissions"
    return CannotWrite(f"Cannot write {path}: {error.strerror}. {fix}, then run this again.")
