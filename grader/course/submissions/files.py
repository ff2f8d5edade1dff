"""A file that was handed in, and the files in a folder."""

import errno
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

from grader.course.languages.source import Rejected
from grader.results import Obstacle

MAX_ENTRIES = 200_000
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}
CODE_SUFFIXES = (".py", ".ipynb", ".java")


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
        except Exception as error:  # Each of a zip's compression methods fails in its own way.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                no_access(self.path, error)
            complaint = "is damaged, or locked with a password. Zip it again without one"
            refuse(self.path, complaint, "unopened")


def open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def refuse(name: str, complaint: str, obstacle: Obstacle) -> NoReturn:
    raise Rejected(obstacle, f"{name} {complaint}.", name)


def no_access(name: str, error: OSError) -> NoReturn:
    fix = "Check that your account may read it, and grade it again"
    refuse(name, f"cannot be read ({error.strerror}). {fix}", "no-access")


def is_clutter(part: str) -> bool:
    """Whether a file or folder is one that editors, git and Python leave beside the work."""
    return part in _CLUTTER or (part.startswith(".") and part not in (".", ".."))


def is_within(path: Path, folders: Sequence[Path]) -> bool:
    return any(path.is_relative_to(os.path.realpath(folder)) for folder in folders)


def on_disk(path: Path, name: str, top: Path, private: Sequence[Path] = ()) -> File | None:
    """A regular file below `top`. One that is a link to anywhere else refuses to be read."""
    real = Path(os.path.realpath(path))
    if is_within(real, private) or not is_within(real, [top]):
        return File(
            name, 0, partial(refuse, name, "leads outside the submission. Copy it in", "link")
        )
    try:
        status = real.stat()
    except PermissionError as error:
        return File(name, 0, partial(no_access, name, error))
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
            no_access(below or top.name, error)
        entries += len(found)
        if entries > MAX_ENTRIES:
            complaint = f"holds more than {MAX_ENTRIES:,} files. Hand in only your own code"
            refuse(top.name, complaint, "past-limit")
        if below and any(entry.name == "pyvenv.cfg" for entry in found):
            continue
        for entry in found:
            if is_clutter(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{below}{entry.name}/")
            elif file := on_disk(Path(entry.path), below + entry.name, top, private):
                yield file


def not_holding(path: Path, folders: Sequence[Path]) -> list[Path]:
    """Those of the folders that the path is outside of."""
    return [each for each in folders if not is_within(path, [each])]
