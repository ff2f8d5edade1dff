"""Copies a built-in exercise under a new id, for `grade new --from`."""

from pathlib import Path

from grader.authoring.creating.exercise_files import YAML, FileContents
from grader.course.catalogue import builtin
from grader.course.exercise import Exercise
from grader.course.exercise_files import plain_files
from grader.course.privacy import ANSWERS


def copy_builtin(name: str, id: str) -> FileContents:
    """Return the files for a copy of the built-in exercise that the user called `name`.

    The new `id` replaces the old one in the files that students get. The copy's exercise.yaml gets
    the key `based_on`, so that `grade verify` can compare the copy with the original.
    """
    original = Exercise.load(builtin().root, builtin().find(name))
    files = {f"solutions/{path}": data for path, data in _read_files(original.private).items()}
    for path, data in _read_files(original.public).items():
        files[f"exercises/{path}"] = data.replace(original.id.encode(), id.encode())
    based_on = f"\nbased_on: {original.id}".encode()
    files[YAML] = files[YAML].replace(b"\ntitle:", based_on + b"\ntitle:", 1)
    return files


def _read_files(folder: Path) -> dict[str, bytes]:
    """Return the contents of a folder's files, by their relative paths.

    The file in which a student's answers to a lesson's questions are saved is left out.
    """
    paths = (path for path in plain_files(folder) if path.name != ANSWERS)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
