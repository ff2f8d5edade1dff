"""The files that a suite can read or import. It runs on a copy of these, and of no others.

So a digest of them covers all that a score depends on.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from grader.course.exercise import Exercise
from grader.errors import UsageError, unreadable

MOST_FILES = 20_000
MARKS_OF_OTHER_FOLDERS = ("pyvenv.cfg", "results.sqlite", "conda-meta")
"""A folder that holds one of these is an environment, or a batch's output."""
_OF_PROGRAMS = ("right", "wrong")


def suite_files(exercise: Exercise, leave_out: Sequence[Path] = ()) -> dict[str, Path]:
    """By their paths from the course's folder.

    They are those of the suite's own folder, and the exercise's `files`. A separate suite that has
    a way out of its folder gets the whole course, and whatever it names beside the course.
    """
    root, suite = exercise.root, exercise.terms.suite
    named = {part for text in suite.texts for part in re.split(r"[/\\]", text)}
    named |= {
        f"{name.partition('.')[0]}{ending}" for name in suite.modules for ending in ("", ".py")
    }
    skipped = {os.path.realpath(path) for path in leave_out}
    paths = list(_walk(exercise.private, named, skipped))
    is_confined = exercise.spec.isolation == "shared"
    if not is_confined and (
        exercise.terms.leaves_its_folder or _reaches_out(exercise, paths, named)
    ):
        beside = [root.parent / name for name in sorted(named - {"", ".", "..", root.name})]
        tops = [root, *filter(os.path.exists, beside)]
        paths += [path for top in tops for path in _walk(top, named, skipped)]
    files = {f"solutions/{exercise.id}/{name}": path for name, path in exercise.files.items()}
    for path in paths:
        name = Path(os.path.relpath(path, root)).as_posix()
        if not _is_withheld(name, exercise):
            files[name] = path
    return dict(sorted(files.items()))


def digests_of(files: Mapping[str, Path]) -> dict[str, str]:
    import hashlib

    digests = {}
    for name, path in files.items():
        digest = hashlib.sha256()
        try:
            with path.open("rb") as file:
                while block := file.read(2**20):
                    digest.update(block)
        except OSError as error:
            raise unreadable(path, error) from None
        digests[name] = digest.hexdigest()
    return digests


def _reaches_out(exercise: Exercise, own: Sequence[Path], named: Collection[str]) -> bool:
    """Whether it has a link, a whole path into the course, or a module from elsewhere in it."""
    root = exercise.root
    modules = [name for name in named if name.endswith(".py") and name not in exercise.spec.file]
    return (
        any(os.path.realpath(path) != str(path) for path in own)
        or any(str(root) in text for text in exercise.terms.suite.texts)
        or any(os.path.isfile(top / name) for top in (root, root / "solutions") for name in modules)
    )


def _is_withheld(name: str, exercise: Exercise) -> bool:
    """Whether a file is kept from the suite.

    Those are the reference, `right/`, `wrong/`, the key, the practice data and the question makers.
    """
    *folders, last = name.split("/")
    if folders[:1] == ["solutions"] and len(folders) > 1:
        if folders[2:3] and folders[2] in _OF_PROGRAMS:
            return True
        if len(folders) == 2 and last in (
            exercise.key_file.name,
            exercise.practice_data.name,
            exercise.question_makers.name,
        ):
            return True
        if folders[1] != exercise.id:
            return False
    if last == "__init__.py":
        return name.removeprefix(f"solutions/{exercise.id}/") in exercise.parts
    return last in [n.rpartition("/")[2] for form in exercise.forms.values() for n in form.parts]


def _walk(top: Path, named: Collection[str], skipped: Collection[str]) -> Iterator[Path]:
    """Links are followed. What is hidden is taken only if the suite names it."""
    pending: list[tuple[Path, tuple[str, ...]]] = [(top, ())]
    for count in range(MOST_FILES):
        if not pending:
            return
        path, above = pending.pop()
        if (real := os.path.realpath(path)) in skipped or real in above:
            continue
        if os.path.isfile(path) and os.access(path, os.R_OK):
            yield path
        elif os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK):
            names = os.listdir(path)
            if not count or set(names).isdisjoint(MARKS_OF_OTHER_FOLDERS):
                names = [n for n in names if n in named or not (n[0] == "." or n == "__pycache__")]
                pending += [(path / name, (*above, real)) for name in names]
    raise UsageError(
        f"{top}: the suite could read over {MOST_FILES:,} files here. "
        "Move what is no part of the course out of this folder."
    )
