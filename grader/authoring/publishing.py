"""Writes a handout into a folder. It replaces and removes only its own files, if unedited."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from grader.course.catalogue import Course
from grader.course.workspace import save
from grader.errors import UsageError

_LIST = ".handout-files.json"
FORMAT = 1


def check_folder(folder: Path, course: Course) -> None:
    real, root = folder.resolve(), course.root
    inside = any(real.is_relative_to(root / top) for top in ("exercises", "solutions"))
    if inside or root.is_relative_to(real) or os.path.lexists(real / "solutions"):
        raise UsageError(
            f"{folder} holds solutions, or is part of the course. "
            "Choose a new folder: grade handout for-students"
        )


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Nothing is written unless all can be."""
    own = _own_files(folder)
    files = dict(files)
    if os.path.lexists(folder / "README.md") and "README.md" not in own:
        del files["README.md"]  # The teacher's own.
    for name, data in files.items():
        if os.path.lexists(folder / name) and name not in own and _read(folder / name) != data:
            raise UsageError(
                f"{folder / name} exists, and `grade handout` did not write it as it is. "
                "Move it, or choose another folder."
            )
    try:
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            save(folder / name, data)
        for name in own - files.keys():
            (folder / name).unlink()
            for parent in list(PurePosixPath(name).parents)[:-1]:
                if not os.listdir(folder / parent):
                    (folder / parent).rmdir()
    except OSError as error:
        raise UsageError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another folder."
        ) from error
    listed = {name: _digest(data) for name, data in files.items()}
    save(folder / _LIST, json.dumps({"format": FORMAT, "files": listed}, indent=1) + "\n")


def _own_files(folder: Path) -> set[str]:
    try:
        listed = json.loads(_read(folder / _LIST))["files"].items()
        inside = [(name, digest) for name, digest in listed if _is_inside(folder, name)]
        return {name for name, digest in inside if _digest(_read(folder / name)) == digest}
    except (ValueError, LookupError, TypeError, AttributeError):
        return set()


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder.resolve())


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _digest(data: bytes) -> str:
    """Git on Windows may have changed the line endings."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
