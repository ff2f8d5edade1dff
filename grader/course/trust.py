"""Whose course it is. A course is code, and runs as the user, so one that was only found must be
accepted first. Acceptance is a file in the user's own folders, where no course can put one.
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
    """Whether its code may run without asking."""
    return is_handout(course) or is_the_builtin(course) or _note_of(course).is_file()


def accept(course: Course) -> None:
    """Record that the user trusts a course. If that fails, they are asked again next time."""
    if not course.is_builtin:
        note = json.dumps({"format": FORMAT, "course": str(course.root)}) + "\n"
        with contextlib.suppress(writing.CannotWrite):
            writing.create(_note_of(course), note.encode())


def name_of(course: Course) -> str:
    """What a report calls it. Empty for the built-in course."""
    return "" if is_the_builtin(course) else str(course.root)


@cache
def is_the_builtin(course: Course) -> bool:
    """Whether it is the built-in course or a copy, such as a clone in which a student works."""
    ours = builtin()
    if course.is_builtin:
        return True
    if not course.ids or not set(course.ids) <= set(ours.ids):
        return False
    pairs = [(course.root / "solutions" / id, ours.root / "solutions" / id) for id in course.ids]
    if _names(course.root / "solutions") != set(course.ids) or not all(_same(*p) for p in pairs):
        return False
    return all(
        _same(course.root / "exercises" / id / name, ours.root / "exercises" / id / name)
        for id in course.ids
        for name in _names(ours.root / "exercises" / id)
        if name not in _STARTERS
    )


def is_handout(course: Course) -> bool:
    """Whether the course is a handout. One has no suite, so its code runs only in hosts."""
    root, ids = course.root, course.ids
    if any(os.path.lexists(root / "solutions" / id) for id in ids):
        return False
    return any(os.path.isfile(root / "exercises" / id / handout.NAME) for id in ids)


def _note_of(course: Course) -> Path:
    import platformdirs

    folder = platformdirs.user_config_path("plygrade", appauthor=False) / "accepted"
    return folder / f"{writing.digest(ascii(str(course.root)).encode())}.json"


def _names(folder: Path) -> set[str]:
    """The names in a folder, without hidden files and caches, which no built-in suite reaches."""
    with contextlib.suppress(OSError):
        return {name for name in os.listdir(folder) if name[0] != "." and name != "__pycache__"}
    return set()


def _same(theirs: Path, ours: Path) -> bool:
    if ours.is_dir():
        names = _names(ours)
        return _names(theirs) == names and all(_same(theirs / n, ours / n) for n in names)
    try:
        if not theirs.is_file() or theirs.stat().st_size > 2 * ours.stat().st_size:
            return False
        return theirs.read_bytes().splitlines() == ours.read_bytes().splitlines()
    except OSError:
        return False
