"""The one way in which commands write files: whole or not at all, and only over our own.

Each file is written as a hidden draft beside its place, and then renamed. A draft's name depends
only on that place, so running a killed command again takes up whatever it left.
"""

import contextlib
import errno
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from grader.errors import UsageError

if TYPE_CHECKING:
    import zipfile

KEPT = "kept"
"""The folder to which an edited file is moved, when ours has to take its place."""

Made = set[tuple[str, str]]
"""The name and digest of each file that a command may have left in a folder."""
IfEdited = Callable[[str], Literal["keep", "set aside"]]
"""Decides about a file that is in the way, and is not ours as it stands. It may raise."""


class CannotWrite(UsageError):
    """The message names the file, the cause and the fix."""


@dataclass
class Published:
    names: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    set_aside: dict[str, Path] = field(default_factory=dict)


def replace(path: Path, data: bytes) -> None:
    """For a file that is ours whatever it holds."""
    with _drafts(path) as drafts:
        drafts.write(path, data).replace(path)


def create(path: Path, data: bytes) -> bool:
    """Write a file unless there is one. Gives whether it was written."""
    if is_new := not os.path.lexists(path):
        replace(path, data)
    return is_new


def create_folder(path: Path, files: Mapping[str, bytes]) -> None:
    """A new folder, which appears with all of its files at once."""
    import shutil

    draft = _draft_of(path)
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with _drafts(path) as drafts:
            for name, data in files.items():
                drafts.write(draft / name, data).replace(draft / name)
            draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(
    folder: Path,
    files: Iterable[tuple[str, bytes | None]],
    made: Made,
    remember: Callable[[Made], None],
    if_edited: IfEdited = lambda name: "set aside",
) -> Published:
    """Make `files` the command's own files in a folder. None means: leave this one as it is.

    Those of `made` that are unedited are replaced or removed. Nothing is touched until every
    draft is written. `remember` must store what to pass as `made` the next time.
    """
    done, now = Published(), dict[str, str | None]()
    pending: dict[str, Path] = {}
    in_the_way = set()
    with _drafts(folder) as drafts:
        for name, data in files:
            path, now[name] = folder / name, None if data is None else digest(data)
            if data is None or (there := read(path)) == data:
                _draft_of(path).unlink(missing_ok=True)
                continue
            if os.path.lexists(path) and not is_made(name, there, made):
                if if_edited(name) == "keep":
                    done.kept.append(name)
                    continue
                in_the_way.add(name)
            pending[name] = drafts.write(path, data)
        after = {(name, each) for name, each in now.items() if each}
        after |= {pair for pair in made if now.get(pair[0], "") is None}
        # From here a kill may leave old and new files side by side. Both are known to be ours.
        remember(made | after)
        for name in sorted({name for name, _ in made} - now.keys()):
            _remove(folder, name, made)
        for name, draft in pending.items():
            if name in in_the_way:
                done.set_aside[name] = set_aside(folder, name)
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder / name)
    remember(after)
    done.names, done.changed = list(now), list(pending)
    return done


def add_to_zip(archive: "zipfile.ZipFile", name: str, data: bytes) -> None:
    """Add a file with a fixed date, so that the same files always make the same zip."""
    import zipfile

    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def digest(data: bytes) -> str:
    """Git on Windows may change a file's line endings, and that is no edit."""
    return _sha256(data.replace(b"\r\n", b"\n"))


def is_made(name: str, data: bytes | None, made: Made) -> bool:
    return data is not None and ((name, digest(data)) in made or (name, _sha256(data)) in made)


def read(path: Path) -> bytes | None:
    """None if there is no ordinary file that can be read."""
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            return path.read_bytes()
    return None


def _sha256(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()


def _remove(folder: Path, name: str, made: Made) -> None:
    path = folder / name
    if is_made(name, read(path), made) and path.resolve().is_relative_to(folder.resolve()):
        path.unlink()
        _remove_if_empty(folder / parent for parent in list(Path(name).parents)[:-1])


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def set_aside(folder: Path, name: str) -> Path:
    """Move a file to the folder `kept`, under a name that is free. Gives its new path."""
    path = Path(name)
    choices = (folder / KEPT / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    kept = next(choice for choice in choices if not os.path.lexists(choice))
    kept.parent.mkdir(exist_ok=True)
    return (folder / name).rename(kept)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".plygrade-draft-{zlib.crc32(ascii(path.name).encode()):08x}")


class _Drafts:
    def __init__(self) -> None:
        self.places: dict[str, Path] = {}
        """Where each draft is to go."""
        self.new_folders: list[Path] = []

    def write(self, path: Path, data: bytes) -> Path:
        draft = _draft_of(path)
        if not path.parent.is_dir():
            self.new_folders[:0] = [each for each in path.parents if not os.path.lexists(each)]
            path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        self.places[str(draft)] = path
        with draft.open("xb") as file:
            if path.is_file():  # A file that its owner has closed to others stays so.
                draft.chmod(path.stat().st_mode & 0o777 | 0o200)
            file.write(data)
        return draft


@contextlib.contextmanager
def _drafts(place: Path) -> Iterator[_Drafts]:
    """After any failure, the drafts and the folders that were made for them are taken away."""
    drafts = _Drafts()
    try:
        yield drafts
    except BaseException as error:
        for draft in drafts.places:
            with contextlib.suppress(OSError):
                os.unlink(draft)
        _remove_if_empty(drafts.new_folders)
        if isinstance(error, OSError):
            raise _explain(error, drafts.places.get(str(error.filename), place)) from error
        raise


def _explain(error: OSError, place: Path) -> CannotWrite:
    fix = "Choose another folder"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        fix = "Free some disk space"
    elif isinstance(error, PermissionError):
        fix = "Close any program that has it open and check the folder's permissions"
    return CannotWrite(f"Cannot write {place}: {error.strerror}. {fix}, then run this again.")
