"""Writes a handout's files into a folder, which may hold an older handout and a student's work.

The folder has a file, `.handout-files.json`, that lists the name and digest of each file that
Plygrade wrote. That list shows which files the student has edited. The functions here get it as
`made`.
"""

import contextlib
import json
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader import writing
from grader.course import handout, yamlfile
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.model import FORMAT as SPEC_FORMAT
from grader.course.model import Spec
from grader.course.submissions.archives import Unzipper
from grader.course.submissions.files import File, file_on_disk, files_in_folder
from grader.errors import UsageError
from grader.student import progress

README = "README.md"
_FILE_LIST = ".handout-files.json"
_FILE_LIST_FORMAT = 1
_NEW_SUFFIX = ".new"
"""The suffix of a changed starter that is written next to the student's work on the old one."""
_MAX_MEGABYTES = 200


@dataclass(frozen=True)
class HandoutUpdate:
    """What changed, and what was kept, when a handout was written into a folder.

    File names are relative to that folder.
    """

    changed: list[str]
    """The ids of the exercises that are new or different."""
    kept_work: list[str]
    """The starter files that were not replaced, because the student has worked in them."""
    new_starters: list[str]
    """The files that hold a newer version of a starter in which the student has worked."""
    set_aside: dict[str, Path]
    """The other edited files, each with the path to which it was moved before being replaced."""

    def notes(self) -> list[str]:
        """Return messages that tell the user what the update did with each file they had edited."""
        notes = [f"Kept the work in {name}." for name in self.kept_work]
        notes += (f"The starter has changed. Compare with {name}." for name in self.new_starters)
        notes += (f"{name} had been edited. It is now {to}." for name, to in self.set_aside.items())
        return notes


def check_location(folder: Path, course: Course) -> None:
    """Raise UsageError if a folder is unsafe for a handout.

    It is unsafe if it has a `solutions` folder, contains the course, or is inside the course's
    `exercises` or `solutions`.
    """
    real = folder.resolve()
    is_inside = any(real.is_relative_to(course.root / top) for top in ("exercises", "solutions"))
    if is_inside or course.root.is_relative_to(real) or os.path.lexists(real / "solutions"):
        raise UsageError(
            f"{folder} holds solutions, or is part of the course. "
            "Choose a new folder: grade handout for-students"
        )


def read_handout(path: Path) -> dict[str, bytes]:
    """Read a handout from a folder or zip. Return its files, by their paths within the handout.

    The handout may be in a subfolder. Only its README and its exercises are read. Raise UsageError
    unless there is exactly one handout.
    """
    try:
        files = _select_handout(_list_files(path), path)
        if sum(file.size for file in files.values()) > _MAX_MEGABYTES * 2**20:
            raise UsageError(
                f"{path} is over {_MAX_MEGABYTES} MB, which is too large for a handout. "
                "Download it again."
            )
        return {name: file.read(file.size) for name, file in files.items()}
    except Rejected as rejected:
        raise UsageError(str(rejected)) from None


def _list_files(path: Path) -> list[File]:
    """Return all the files in a folder or zip."""
    if os.path.isdir(path):
        return list(files_in_folder(path))
    if archive := file_on_disk(path, path.name, path.resolve().parent):
        return Unzipper().open(archive)
    raise UsageError(f"{path} does not exist. Check the name, and the current folder.")


def _select_handout(files: list[File], source: Path) -> dict[str, File]:
    """Return those of the files that belong to the handout, by their paths within the handout."""
    # Each exercise of a handout has a data file, at TOP/exercises/ID/ plus `handout.NAME`.
    data_paths = [file.path.split("/") for file in files if file.name == handout.NAME]
    tops = set()
    for parts in data_paths:
        if parts[-3:-2] == ["exercises"]:
            tops.add("".join(f"{part}/" for part in parts[:-3]))
    if len(tops) != 1:
        problem = "holds several handouts" if tops else "is not a handout"
        raise UsageError(f"{source} {problem}. Name the folder or zip that your teacher gave you.")
    top = tops.pop()
    prefixes = (f"{top}{README}", *(f"{top}exercises/{parts[-2]}/" for parts in data_paths))
    return {file.path.removeprefix(top): file for file in files if file.path.startswith(prefixes)}


def install(folder: Path, files: Mapping[str, bytes], remove_others: bool = False) -> HandoutUpdate:
    """Write a handout's files into a folder, and keep the student's work.

    With `remove_others`, an older exercise that is not in this handout is removed, unless the
    student has changed something in its folder.
    """
    made = _read_file_list(folder)
    starters = _starter_names(folder, files)
    wanted: dict[str, bytes | None] = dict(files)  # None means: leave this file as it is.
    for name in starters:
        if _needs_new_copy(folder, name, files[name], made):
            wanted[name + _NEW_SUFFIX] = files[name]
    older_ids = {_exercise_of(name) for name, _ in made} - {_exercise_of(name) for name in files}
    for id in older_ids:
        if not remove_others or _has_users_files(folder, id, made):
            wanted |= {name: None for name, _ in made if _exercise_of(name) == id}

    # Clear old scores first. Then an interrupted update leaves no score for a replaced exercise.
    for name, data in files.items():
        if name.endswith((handout.NAME, ".yaml")) and writing.read(folder / name) != data:
            progress.forget_score((folder / name).parent)

    def if_edited(name: str) -> Literal["keep", "set aside"]:
        return "keep" if name == README or name in starters else "set aside"

    done = writing.publish(
        folder, wanted.items(), made, lambda made: _write_file_list(folder, made), if_edited
    )
    return HandoutUpdate(
        changed=sorted(_exercises_of(done.changed)),
        kept_work=[name for name in done.kept if name != README],
        new_starters=[name for name in done.changed if name.removesuffix(_NEW_SUFFIX) in done.kept],
        set_aside=done.set_aside,
    )


def unknown_files(folder: Path, names: Collection[str]) -> list[str]:
    """Return those of the named files that exist in the folder, but that Plygrade did not write."""
    listed = {name for name, _ in _read_file_list(folder)}
    return [name for name in names if name not in listed and (folder / name).exists()]


def _read_file_list(folder: Path) -> writing.OwnFiles:
    """Return the name and digest of each file that Plygrade has written into the folder.

    A missing or damaged list counts as empty, so that every file is treated as the user's own.
    """
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        listed = json.loads(writing.read(folder / _FILE_LIST) or b"")
        pairs = [*listed["files"].items(), *listed.get("earlier", ())]
        return {(name, digest) for name, digest in pairs if type(name) is type(digest) is str}
    return set()


def _write_file_list(folder: Path, made: writing.OwnFiles) -> None:
    files = dict(sorted(made))
    # During an update, one name can have both an old and a new digest. "earlier" has the extra one.
    listed = {"format": _FILE_LIST_FORMAT, "files": files, "earlier": sorted(made - files.items())}
    data = (json.dumps(listed, indent=1) + "\n").encode()
    if writing.read(folder / _FILE_LIST) != data:
        writing.replace(folder / _FILE_LIST, data)


def _exercise_of(name: str) -> str:
    """Return the id of the exercise to which a handout's file belongs, or "" if there is none."""
    return name.split("/")[1] if name.startswith("exercises/") else ""


def _exercises_of(names: Iterable[str]) -> set[str]:
    """Return the ids of the exercises to which these files of a handout belong."""
    return {_exercise_of(name) for name in names} - {""}


def _starter_names(folder: Path, files: Mapping[str, bytes]) -> set[str]:
    """Return the names of those files of a handout that are starters, in any language."""
    names = set()
    for id in _exercises_of(files):
        yaml_name = f"exercises/{id}/exercise.yaml"
        spec = yamlfile.parse(files.get(yaml_name, b""), yaml_name, Spec, SPEC_FORMAT)
        for form in Exercise(id, folder, spec).forms.values():
            names |= {f"exercises/{id}/{part}" for part in form.parts}
    return names & files.keys()


def _needs_new_copy(folder: Path, name: str, starter: bytes, made: writing.OwnFiles) -> bool:
    """Return whether a starter should be written next to the student's work, as a ".new" file.

    It should if the student has edited the file and the starter has changed, either in this update
    of the handout or in an earlier one that already wrote this ".new" file. `made` has the name and
    digest of each file that Plygrade has written into the folder.
    """
    on_disk_now = writing.read(folder / name)
    if on_disk_now in (None, starter) or writing.is_own_file(name, on_disk_now, made):
        return False
    this_version = {writing.digest(starter)}
    listed_versions = _listed_digests(name, made)
    if listed_versions and listed_versions != this_version:
        return True
    return _listed_digests(name + _NEW_SUFFIX, made) == this_version


def _listed_digests(name: str, made: writing.OwnFiles) -> set[str]:
    return {digest for listed_name, digest in made if listed_name == name}


def _has_users_files(folder: Path, id: str, made: writing.OwnFiles) -> bool:
    """Return whether an exercise's folder holds any file that the user has added or edited."""
    paths = (path for path in (folder / "exercises" / id).rglob("*") if not path.is_dir())
    return not all(
        writing.is_own_file(path.relative_to(folder).as_posix(), writing.read(path), made)
        for path in paths
    )
