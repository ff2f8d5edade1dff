"""Decides whether the user trusts a course.

A course is code that runs with the user's rights. So a course that Plygrade merely found, for
example in the current folder, must be accepted first. Acceptance is recorded in the user's config
folder, where a downloaded course cannot put a file.
"""

import contextlib
import json
import os
from functools import cache
from pathlib import Path

from grader import writing
from grader.course import handout
from grader.course.catalogue import Course, builtin

FORMAT = 1
_STARTERS = ("solution.py", "Main.java")


def may_run(course: Course) -> bool:
    """Return whether a course's code may be run without asking the user first."""
    return is_handout(course) or is_the_builtin(course) or _acceptance_file(course).is_file()


def accept(course: Course) -> None:
    """Record that the user trusts a course. If that fails, they are asked again next time."""
    if not course.is_builtin:
        note = json.dumps({"format": FORMAT, "course": str(course.root)}) + "\n"
        with contextlib.suppress(writing.CannotWrite):
            writing.create(_acceptance_file(course), note.encode())


def name_of(course: Course) -> str:
    """Return the name that reports use for a course: its path, or "" for the built-in course."""
    return "" if is_the_builtin(course) else str(course.root)


@cache
def is_the_builtin(course: Course) -> bool:
    """Return whether a course is the built-in one or a copy of it, such as a student's clone.

    The starters of a copy may differ, because the student edits them.
    """
    ours = builtin()
    if course.is_builtin:
        return True
    if not course.ids or not set(course.ids) <= set(ours.ids):
        return False
    if _visible_names(course.root / "solutions") != set(course.ids):
        return False
    for id in course.ids:
        if not _has_same_content(course.root / "solutions" / id, ours.root / "solutions" / id):
            return False
    return all(
        _has_same_content(
            course.root / "exercises" / id / name, ours.root / "exercises" / id / name
        )
        for id in course.ids
        for name in _visible_names(ours.root / "exercises" / id)
        if name not in _STARTERS
    )


def is_handout(course: Course) -> bool:
    """Return whether a course is a handout.

    A handout has no suite, so all of its code runs in hosts and it needs no trust.
    """
    root, ids = course.root, course.ids
    if any(os.path.lexists(root / "solutions" / id) for id in ids):
        return False
    return any(os.path.isfile(root / "exercises" / id / handout.NAME) for id in ids)


def _acceptance_file(course: Course) -> Path:
    """Return the path of the file whose existence means that the user trusts a course."""
    import platformdirs

    folder = platformdirs.user_config_path("plygrade", appauthor=False) / "accepted"
    return folder / f"{writing.digest(ascii(str(course.root)).encode())}.json"


def _visible_names(folder: Path) -> set[str]:
    """Return the names in a folder, except hidden files and caches.

    Whatever is left out is not compared when a course is tested for being a copy of the built-in
    one. No built-in suite reads such files, so they cannot make a copy unsafe.
    """
    with contextlib.suppress(OSError):
        return {name for name in os.listdir(folder) if name[0] != "." and name != "__pycache__"}
    return set()


def _has_same_content(theirs: Path, ours: Path) -> bool:
    """Return whether two files, or two folders, are the same apart from line endings."""
    if ours.is_dir():
        names = _visible_names(ours)
        if _visible_names(theirs) != names:
            return False
        return all(_has_same_content(theirs / name, ours / name) for name in names)
    try:
        if not theirs.is_file() or theirs.stat().st_size > 2 * ours.stat().st_size:
            return False
        return theirs.read_bytes().splitlines() == ours.read_bytes().splitlines()
    except OSError:
        return False
