"""The files that belong to a suite, and those that it could reach.

Its own are those in its folder, those that exercise.yaml lists, and those that it is seen to open.
An export and a digest hold only these. To see what it opens, a suite that may leave its folder is
run in a copy of the whole course.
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


def suite_files(
    exercise: Exercise, opened: Collection[str] = (), leave_out: Sequence[Path] = ()
) -> dict[str, Path]:
    """The suite's own files, by their paths from the course's folder.

    `opened` are the paths of those elsewhere that it was seen to open.
    """
    root, named = exercise.root, _named(exercise)
    folder = exercise.suite_folder.relative_to(root).as_posix()
    files = {f"{folder}/{name}": path for name, path in exercise.files.items()}
    if exercise.is_visible_part:
        return files | {f"{folder}/{name}": path for name, path in exercise.visible_files.items()}
    for name in exercise.spec.suite_files:
        if not (root / name).exists():
            raise UsageError(
                f'{root / name}: this is one of the "suite_files", and missing. '
                "Add it, or take it off the list."
            )
    tops = [exercise.private, *(root / name for name in (*exercise.spec.suite_files, *opened))]
    return dict(sorted((files | _files_in(tops, exercise, named, leave_out)).items()))


def reachable_files(exercise: Exercise, leave_out: Sequence[Path] = ()) -> dict[str, Path]:
    """Its own files and, if it may leave its folder, the course and what it names beside that."""
    own = suite_files(exercise, (), leave_out)
    if not may_reach_out(exercise):
        return own
    root, named = exercise.root, _named(exercise)
    beside = [root.parent / name for name in sorted(named - {"", ".", "..", root.name})]
    tops = [root, *filter(os.path.exists, beside)]
    return dict(sorted((own | _files_in(tops, exercise, named, leave_out)).items()))


def may_reach_out(exercise: Exercise) -> bool:
    """Whether it may have a path out of its folder, a link, or a module from elsewhere."""
    if exercise.spec.isolation == "shared" or exercise.is_visible_part:
        return False
    root, terms, named = exercise.root, exercise.terms, _named(exercise)
    modules = [name for name in named if name.endswith(".py") and name not in exercise.spec.file]
    return (
        terms.leaves_its_folder
        or any(os.path.realpath(path) != str(path) for path in _walk(exercise.private, named, ()))
        or any(str(root) in text for text in terms.suite.texts)
        or any(os.path.isfile(top / name) for top in (root, root / "solutions") for name in modules)
    )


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


def _named(exercise: Exercise) -> set[str]:
    """The names of files and folders that could stand in the suite's strings and imports."""
    suite = exercise.terms.suite
    named = {part for text in suite.texts for part in re.split(r"[/\\]", text)}
    return named | {f"{top}{ending}" for top in suite.tops for ending in ("", ".py")}


def _files_in(
    tops: Sequence[Path], exercise: Exercise, named: Collection[str], leave_out: Sequence[Path]
) -> dict[str, Path]:
    skipped = {os.path.realpath(path) for path in leave_out}
    found = {
        Path(os.path.relpath(path, exercise.root)).as_posix(): path
        for top in tops
        for path in _walk(top, named, skipped)
    }
    return {name: path for name, path in found.items() if not _is_withheld(name, exercise)}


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
