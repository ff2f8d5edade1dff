"""Writes a new exercise into a course, and makes the course if there is none."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from grader import writing
from grader.course import handout, schema
from grader.course.catalogue import WORKSPACE_FILE, Course
from grader.course.exercise import plain_files
from grader.errors import UsageError

TEMPLATES = Path(__file__).with_name("templates")
YAML = "exercises/exercise.yaml"
_FOR_EDITORS = f"# yaml-language-server: $schema=../../{schema.NAME}\n"
_RESERVED = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")

Files = Mapping[str, bytes]
"""By path: `exercises/` or `solutions/`, then the path inside the exercise's folder there."""


def check_place(root: Path, id: str) -> None:
    if not re.fullmatch(r"[^\W_][\w-]{0,79}", id) or _RESERVED.fullmatch(id):
        raise UsageError(
            f'"{id}" cannot be an id. It names two folders: use letters, digits and dashes, '
            "as in word-count."
        )
    if (root / WORKSPACE_FILE).exists() or any(root.glob(f"exercises/*/{handout.NAME}")):
        raise UsageError(
            f"{root} is a student's copy of a course. Pass --course with the course's own "
            "folder, or with a new one."
        )
    if any(other.lower() == id.lower() for other in Course(root).ids):
        raise _taken(root, id)


def _taken(root: Path, id: str) -> UsageError:
    return UsageError(f'{root} already has an exercise "{id}". Choose another id.')


def title_of(id: str) -> str:
    """As YAML."""
    words = re.sub("[-_]+", " ", id).strip()
    return json.dumps(words[0].upper() + words[1:], ensure_ascii=False)


def sample(id: str) -> Files:
    top = TEMPLATES / "new"
    paths = (path for path in sorted(top.rglob("*")) if path.is_file())
    files = {p.relative_to(top).as_posix().removesuffix(".txt"): p.read_bytes() for p in paths}
    return files | {YAML: files[YAML].replace(b"$title", title_of(id).encode())}


def write(root: Path, id: str, files: Files) -> list[Path]:
    """The folder in `exercises/` comes last, since the course has the exercise once that is there.

    A run that was cut short before then has left the very same `solutions/ID`, which is kept.
    """
    files = {**files, YAML: _FOR_EDITORS.encode() + files[YAML]}
    public, private = (
        {name.removeprefix(top): data for name, data in files.items() if name.startswith(top)}
        for top in ("exercises/", "solutions/")
    )
    folder = root / "solutions" / id
    if not os.path.lexists(folder):
        writing.create_folder(folder, private)
    elif private != {
        p.relative_to(folder).as_posix(): writing.read(p) for p in plain_files(folder)
    }:
        raise _taken(root, id)
    writing.create(root / schema.NAME, schema.schema_text().encode())
    writing.create_folder(root / "exercises" / id, public)
    return [root / name.replace("/", f"/{id}/", 1) for name in files]
