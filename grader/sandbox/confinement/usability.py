"""Tests whether a confined process can really use the paths that its rules allow.

Some file systems accept a Landlock rule and then refuse all access, as WSL's /mnt/c does. A right
program would fail there, and the failure would look like the student's fault.
"""

import contextlib
import os
import stat
from collections.abc import Iterable

_ADVICE = (
    "Landlock does not work on some file systems, such as Windows drives under WSL (/mnt/c), "
    "and file permissions can have the same effect."
)
_MAX_DEPTH = 3


def first_unreadable(paths: Iterable[str], only_public: bool = False) -> str:
    """Return the first of the paths that this process is not permitted to read, or "".

    With `only_public`, a path counts only if its file permissions let everyone read it.
    """
    for path in paths:
        try:
            _read(path, _MAX_DEPTH)
        except PermissionError:
            if not only_public or _is_public(path):
                return path
        except OSError:
            continue  # A path that is missing is not the fault of the rules.
    return ""


def _is_public(path: str) -> bool:
    with contextlib.suppress(OSError):
        return bool(os.stat(path).st_mode & stat.S_IROTH)
    return False


def _read(path: str, depth: int) -> None:
    """Open a path. If it is a folder, also open one file in it, at most `depth` levels down."""
    os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    if not os.path.isdir(path):
        return
    if os.path.exists(package := os.path.join(path, "__init__.py")):
        _read(package, 0)
    elif depth:
        with os.scandir(path) as listing:
            inside = (each.path for each in listing if not each.is_symlink())
            first = next(filter(_is_public, inside), None)
        if first:
            _read(first, depth - 1)


def can_write(folder: str) -> bool:
    """Return whether this process is permitted to create and remove a file and a folder there."""
    inner = os.path.join(folder, f"probe-{os.getpid()}")
    try:
        os.mkdir(inner)
        with open(os.path.join(inner, "file"), "w+b") as file:
            os.remove(file.name)
        os.listdir(inner)
        os.rmdir(inner)
    except PermissionError:
        return False
    except OSError:
        pass  # A full disk is reported elsewhere, with its own message.
    return True


def unreadable_message(path: str, program: str) -> str:
    return (
        f"Confined code cannot read {path}, so a right program could fail. {_ADVICE} "
        f"Install {program} on a Linux file system, such as in your home folder, and grade again."
    )


def unwritable_message(folder: str) -> str:
    return (
        f"Confined code cannot write in {os.path.dirname(folder)}, so a right program could fail. "
        f"{_ADVICE} Set TMPDIR to a folder on a Linux file system, such as /tmp, and grade again."
    )
