"""Writes a new exercise into a course, and makes the course if there is none."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.course import schema
from grader.course.catalogue import WORKSPACE_FILE, Course
from grader.course.workspace import write_new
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
    if (root / WORKSPACE_FILE).exists() or any(root.glob("exercises/*/handout.json")):
        raise UsageError(
            f"{root} is a student's copy of a course. Pass --course with the course's own "
            "folder, or with a new one."
        )
    taken = [other for other in Course(root).ids if other.lower() == id.lower()]
    if taken or os.path.lexists(root / "solutions" / id):
        raise UsageError(f'{root} already has an exercise "{id}". Choose another id.')


def title_of(id: str) -> str:
    """As YAML."""
    words = re.sub("[-_]+", " ", id).strip()
    return json.dumps(words[0].upper() + words[1:], ensure_ascii=False)


def sample(id: str) -> Files:
    top = TEMPLATES / "new"
    paths = (path for path in sorted(top.rglob("*")) if path.is_file())
    files = {p.relative_to(top).as_posix().removesuffix(".txt"): p.read_bytes() for p in paths}
    return files | {YAML: files[YAML].replace(b"$title", title_of(id).encode())}


@contextmanager
def written(root: Path, id: str, files: Files) -> Iterator[list[Path]]:
    """Writes the exercise. If the block fails, the exercise is taken away again."""
    paths = {root / name.replace("/", f"/{id}/", 1): data for name, data in files.items()}
    paths[root / "exercises" / id / "exercise.yaml"] = _FOR_EDITORS.encode() + files[YAML]
    made = []
    try:
        for top in ("exercises", "solutions"):
            (root / top / id).mkdir(parents=True)
            made.append(root / top / id)
        for path, data in paths.items():
            write_new(path, data)
        yield list(paths)
        write_new(root / schema.NAME, schema.schema_text().encode())
    except BaseException as error:
        for folder in made:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                folder.parent.rmdir()
        if isinstance(error, OSError):
            raise UsageError(
                f"Cannot write {error.filename or root}: {error.strerror}. "
                "Choose another folder with --course."
            ) from error
        raise
