"""Writes the files of a new exercise into a course, and creates the course if there is none."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from grader import writing
from grader.authoring import TEMPLATES
from grader.course import handout, schema
from grader.course.catalogue import WORKSPACE_FILE, Course
from grader.course.exercise import Exercise
from grader.course.exercise_files import plain_files
from grader.errors import UsageError

YAML = "exercises/exercise.yaml"
"""The key of exercise.yaml among the files of a new exercise."""
_SCHEMA_COMMENT = f"# yaml-language-server: $schema=../../{schema.NAME}\n"
_RESERVED_ON_WINDOWS = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")

FileContents = Mapping[str, bytes]
"""The contents of a new exercise's files, by paths that leave out the exercise's id.

For example, the key `solutions/wrong/a.py` stands for the file `solutions/ID/wrong/a.py`.
"""


def check_can_add(root: Path, id: str) -> None:
    """Raise UsageError unless an exercise with this id can be added to the course at `root`."""
    if not re.fullmatch(r"[^\W_][\w-]{0,79}", id) or _RESERVED_ON_WINDOWS.fullmatch(id):
        raise UsageError(
            f'"{id}" cannot be an id, because the id is used as a folder name. Use letters, '
            "digits and dashes, as in word-count."
        )
    if (root / WORKSPACE_FILE).exists() or any(root.glob(f"exercises/*/{handout.NAME}")):
        raise UsageError(
            f"{root} is a student's copy of a course. Pass --course with the course's own "
            "folder, or with a new one."
        )
    if any(other.lower() == id.lower() for other in Course(root).ids):
        raise _id_is_taken(root, id)


def _id_is_taken(root: Path, id: str) -> UsageError:
    return UsageError(f'{root} already has an exercise "{id}". Choose another id.')


def quoted_title(id: str) -> str:
    """Return a title made from the id, in quotes for YAML: `word-count` becomes `"Word count"`."""
    words = re.sub("[-_]+", " ", id).strip()
    return json.dumps(words[0].upper() + words[1:], ensure_ascii=False)


def yaml_name(name: str) -> str:
    """Return the name as YAML, with quotes only if it has unusual characters."""
    return name if re.fullmatch(r"\w[\w./-]*", name) else json.dumps(name)


def yaml_list(names: list[str]) -> str:
    return f"[{', '.join(map(yaml_name, names))}]"


def sample_files(id: str) -> FileContents:
    """Return the files of the small sample exercise, with a title made from the id."""
    folder = TEMPLATES / "new"
    files = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            name = path.relative_to(folder).as_posix().removesuffix(".txt")
            files[name] = path.read_bytes()
    files[YAML] = files[YAML].replace(b"$title", quoted_title(id).encode())
    return files


def write_exercise(root: Path, id: str, files: FileContents) -> list[Path]:
    """Write an exercise into the course at `root`, and return the paths of its files.

    The folder in `exercises/` is written last, because the exercise exists as soon as that folder
    does. An interrupted run may have left `solutions/ID` behind. That folder is kept if it holds
    exactly the same files. Otherwise this raises UsageError.
    """
    files = {**files, YAML: _SCHEMA_COMMENT.encode() + files[YAML]}
    private_files = _files_under("solutions/", files)
    private_folder = root / "solutions" / id
    if not os.path.lexists(private_folder):
        writing.create_folder(private_folder, private_files.items())
    elif _read_folder(private_folder) != private_files:
        raise _id_is_taken(root, id)
    writing.create(root / schema.NAME, schema.schema_text().encode())
    writing.create_folder(root / "exercises" / id, _files_under("exercises/", files).items())
    return [root / name.replace("/", f"/{id}/", 1) for name in files]


@contextmanager
def temporary_exercise(id: str, files: FileContents) -> Iterator[Exercise]:
    """Write the files into a temporary course, and yield the exercise that they make.

    The temporary folder is removed from the message of a UsageError, since the user never sees it.
    """
    with tempfile.TemporaryDirectory(prefix="plygrade-") as folder:
        root = Path(folder).resolve()
        write_exercise(root, id, files)
        try:
            yield Exercise.load(root, id)
        except UsageError as error:
            raise UsageError(without_temporary_folder(str(error), root, id)) from None


def without_temporary_folder(text: str, root: Path, id: str) -> str:
    """Return a text in which each path of a temporary exercise's file is only the file's name."""
    for folder in (root / "solutions" / id, root / "exercises" / id):
        text = text.replace(os.path.join(folder, ""), "").replace(f"{folder}: ", "")
    return text.replace(os.path.join(root, ""), "")


def _files_under(prefix: str, files: FileContents) -> dict[str, bytes]:
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}


def _read_folder(folder: Path) -> dict[str, bytes | None]:
    return {path.relative_to(folder).as_posix(): writing.read(path) for path in plain_files(folder)}
