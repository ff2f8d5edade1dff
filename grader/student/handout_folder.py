"""Brings a handout's files into a folder, which may hold an older handout and a student's work."""

import contextlib
import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader import writing
from grader.course import handout, yamlfile
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.model import FORMAT as SPEC_FORMAT
from grader.course.model import Spec
from grader.errors import UsageError
from grader.student import progress

LIST = ".handout-files.json"
FORMAT = 1
README = "README.md"
NEW = ".new"
"""A starter that has changed is put beside the work, with this ending."""


@dataclass(frozen=True)
class Update:
    changed: list[str]
    """The exercises that are new or different."""
    work: list[str]
    """The paths of the starters that have work in them, and were kept."""
    new_starters: list[str]
    set_aside: dict[str, Path]

    def notes(self) -> list[str]:
        notes = [f"Kept the work in {name}." for name in self.work]
        notes += (f"The starter has changed. Compare with {name}." for name in self.new_starters)
        notes += (f"{name} had been edited. It is now {to}." for name, to in self.set_aside.items())
        return notes


def bring_in(folder: Path, files: Mapping[str, bytes], is_whole: bool = False) -> Update:
    """Write a handout's files into a folder, and keep the student's work.

    With `is_whole`, untouched exercises that the handout lacks are removed.
    """
    made, ids = _read_list(folder), {_exercise_of(name) for name in files}
    starters = _starters(folder, files)
    wanted: dict[str, bytes | None] = dict(files)
    for name in starters:
        if _is_work(folder, name, files[name], made):
            is_new = any(name == old for old, _ in made) and not _is_known(name, files[name], made)
            if is_new or _is_known(name + NEW, files[name], made):
                wanted[name + NEW] = files[name]
    for id in {_exercise_of(name) for name, _ in made} - ids:
        if not is_whole or _is_in_use(folder, id, made):
            wanted |= {name: None for name, _ in made if _exercise_of(name) == id}

    def if_edited(name: str) -> Literal["keep", "set aside"]:
        return "keep" if name == README or name in starters else "set aside"

    for name in files:  # First, so that no score outlives its exercise if this is cut short.
        if name.endswith((handout.NAME, ".yaml")) and writing.read(folder / name) != files[name]:
            progress.forget_score((folder / name).parent)
    done = writing.publish(
        folder, wanted.items(), made, lambda made: _write_list(folder, made), if_edited
    )
    return Update(
        sorted({_exercise_of(name) for name in done.changed} - {""}),
        [name for name in done.kept if name != README],
        [name for name in done.changed if name.removesuffix(NEW) in done.kept],
        done.set_aside,
    )


def not_ours(folder: Path, names: Collection[str]) -> list[str]:
    ours = {name for name, _ in _read_list(folder)}
    return [name for name in names if name not in ours and (folder / name).exists()]


def check_place(folder: Path, course: Course) -> None:
    real, root = folder.resolve(), course.root
    inside = any(real.is_relative_to(root / top) for top in ("exercises", "solutions"))
    if inside or root.is_relative_to(real) or os.path.lexists(real / "solutions"):
        raise UsageError(
            f"{folder} holds solutions, or is part of the course. "
            "Choose a new folder: grade handout for-students"
        )


def _read_list(folder: Path) -> writing.Made:
    """A damaged list names nothing, so every file counts as the user's."""
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        listed = json.loads(writing.read(folder / LIST) or b"")
        pairs = [*listed["files"].items(), *listed.get("earlier", ())]
        return {(name, digest) for name, digest in pairs if type(name) is type(digest) is str}
    return set()


def _write_list(folder: Path, made: writing.Made) -> None:
    files = dict(sorted(made))
    listed = {"format": FORMAT, "files": files, "earlier": sorted(made - files.items())}
    data = (json.dumps(listed, indent=1) + "\n").encode()
    if writing.read(folder / LIST) != data:
        writing.replace(folder / LIST, data)


def _exercise_of(name: str) -> str:
    return name.split("/")[1] if name.startswith("exercises/") else ""


def _starters(folder: Path, files: Mapping[str, bytes]) -> Collection[str]:
    names = set()
    for id in {_exercise_of(name) for name in files} - {""}:
        name = f"exercises/{id}/exercise.yaml"
        spec = yamlfile.parse(files.get(name, b""), name, Spec, SPEC_FORMAT)
        forms = Exercise(id, folder, spec).forms.values()
        names |= {f"exercises/{id}/{name}" for form in forms for name in form.parts}
    return names & files.keys()


def _is_known(name: str, data: bytes, made: writing.Made) -> bool:
    """Whether the folder has had this file before, and no other of that name since."""
    return {digest for old, digest in made if old == name} == {writing.digest(data)}


def _is_work(folder: Path, name: str, starter: bytes, made: writing.Made) -> bool:
    there = writing.read(folder / name)
    return there not in (None, starter) and not writing.is_made(name, there, made)


def _is_in_use(folder: Path, id: str, made: writing.Made) -> bool:
    """Whether an exercise's folder holds anything but our own files."""
    paths = (path for path in (folder / "exercises" / id).rglob("*") if not path.is_dir())
    return not all(
        writing.is_made(path.relative_to(folder).as_posix(), writing.read(path), made)
        for path in paths
    )
