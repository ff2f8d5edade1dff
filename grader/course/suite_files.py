"""Lists the files that belong to a suite, and the files that it might be able to reach.

A suite's own files are those in its folder, those that `exercise.yaml` lists, and those that it is
seen to open. Only these go into an exported autograder, and into the digest that shows whether the
suite has changed. To see which files it opens, a suite that may use paths outside its folder is run
in a copy of the whole course.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from grader.course.exercise import Exercise
from grader.course.exercise_files import PROGRAM_FOLDERS
from grader.errors import UsageError, unreadable_error

MAX_FILES = 20_000
SIGNS_OF_NON_COURSE_FOLDER = ("pyvenv.cfg", "results.sqlite", "conda-meta")
"""A folder with one of these in it is a Python environment or a marks folder, and is skipped."""


def suite_files(
    exercise: Exercise, opened: Collection[str] = (), leave_out: Sequence[Path] = ()
) -> dict[str, Path]:
    """Return the files that belong to a suite, by their paths relative to the course's folder.

    They are those in its folder, those that exercise.yaml lists for it, and those in `opened`,
    which it opened elsewhere in the course in an earlier run. Files and folders in `leave_out` are
    skipped.
    """
    root = exercise.root
    named = _names_mentioned(exercise)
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
    """Return every file that the suite might open, by its path relative to the course's folder.

    If the suite may use paths outside its folder, this is the whole course, and any file or folder
    beside the course that the suite names. Otherwise it is only the files in its folder and those
    that exercise.yaml lists for it. Files and folders in `leave_out` are skipped.
    """
    own = suite_files(exercise, (), leave_out)
    if not may_leave_folder(exercise):
        return own
    root = exercise.root
    named = _names_mentioned(exercise)
    beside = [root.parent / name for name in sorted(named - {"", ".", "..", root.name})]
    tops = [root, *filter(os.path.exists, beside)]
    return dict(sorted((own | _files_in(tops, exercise, named, leave_out)).items()))


def may_leave_folder(exercise: Exercise) -> bool:
    """Return whether the suite may use files outside its folder, by a path, link or import."""
    if exercise.spec.isolation == "shared" or exercise.is_visible_part:
        return False
    root = exercise.root
    facts = exercise.facts
    named = _names_mentioned(exercise)
    modules = [name for name in named if name.endswith(".py") and name not in exercise.spec.file]
    return (
        facts.leaves_its_folder
        or any(os.path.realpath(path) != str(path) for path in _walk(exercise.private, named, ()))
        or any(str(root) in text for text in facts.suite.texts)
        or any(os.path.isfile(top / name) for top in (root, root / "solutions") for name in modules)
    )


def digests_of(files: Mapping[str, Path]) -> dict[str, str]:
    """Return the SHA-256 of each file's contents, under the same keys."""
    import hashlib

    digests = {}
    for name, path in files.items():
        digest = hashlib.sha256()
        try:
            with path.open("rb") as file:
                while block := file.read(2**20):
                    digest.update(block)
        except OSError as error:
            raise unreadable_error(path, error) from None
        digests[name] = digest.hexdigest()
    return digests


def _names_mentioned(exercise: Exercise) -> set[str]:
    """Return every file or folder name that the suite's strings and imports could refer to."""
    suite = exercise.facts.suite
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
    """Return whether a file must be kept from the suite.

    These are the reference, the author's other programs in `right/` and `wrong/`, the answer key of
    the lesson's questions, `practice.json` and `question_makers.py`.
    """
    *folders, last = name.split("/")
    if folders[:1] == ["solutions"] and len(folders) > 1:
        if len(folders) > 2 and folders[2] in PROGRAM_FOLDERS:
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
    parts = (part for form in exercise.forms.values() for part in form.parts)
    return any(last == part.rpartition("/")[2] for part in parts)


def _walk(top: Path, named: Collection[str], skipped: Collection[str]) -> Iterator[Path]:
    """Yield the readable files under `top`, following links.

    A hidden file or folder is included only if its name is in `named`. Real paths in `skipped` are
    left out.
    """
    # Each path comes with the real paths of the folders above it, to detect a loop of links.
    pending: list[tuple[Path, tuple[str, ...]]] = [(top, ())]
    for count in range(MAX_FILES):
        if not pending:
            return
        path, above = pending.pop()
        if (real := os.path.realpath(path)) in skipped or real in above:
            continue
        if os.path.isfile(path) and os.access(path, os.R_OK):
            yield path
        elif os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK):
            names = os.listdir(path)
            if count > 0 and not set(names).isdisjoint(SIGNS_OF_NON_COURSE_FOLDER):
                continue
            for name in names:
                if name in named or not (name[0] == "." or name == "__pycache__"):
                    pending.append((path / name, (*above, real)))
    raise UsageError(
        f"{top}: the suite could read over {MAX_FILES:,} files here. "
        "Move the files that are not part of the course out of this folder."
    )
