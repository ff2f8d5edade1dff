"""A file that was handed in, and the files in a folder."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

from grader.languages.source import Rejected

MAX_ENTRIES = 200_000
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}


@dataclass(frozen=True)
class File:
    path: str
    """From the top of what was handed in, with "/" between the parts."""
    size: int
    open: Callable[[], IO[bytes]]
    order: int = 0
    """Higher for a file that the LMS received later. A file's own time never counts."""
    original: str = ""
    """Its name before the LMS added a suffix to it."""
    archive: "File | None" = None
    """The zip that it was found in."""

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
