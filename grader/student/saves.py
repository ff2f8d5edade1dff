"""Notices when a student saves their work."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from grader.course.exercise import Exercise
from grader.student.workspace import own_file

POLL_SECONDS = 0.15
"""Looking at a few files this often costs little, and works on network drives and in WSL too."""
NO_WORK = "There is no work here. Run `grade init DIR`, and work in DIR."
Stamp = frozenset[tuple[str, int, int]]


def stamp(exercise: Exercise) -> Stamp:
    """It changes when a file that the score depends on is saved. Empty if there is no work."""
    top = (file := own_file(exercise)) and exercise.top_of(file)
    kinds = ["[!.#]*.py", "[!.#]*.java"]
    kinds += ["*my-answers*"] * (exercise.spec.max_score > exercise.spec.points)
    folders = {(top / name).parent for name in exercise.parts} if top else set()
    return of_files(path for folder in folders for kind in kinds for path in folder.glob(kind))


def of_files(paths: Iterable[Path]) -> Stamp:
    found = set()
    for path in paths:
        with contextlib.suppress(OSError):  # An editor may be replacing it.
            status = path.stat()
            found.add((path.name, status.st_mtime_ns, status.st_size))
    return frozenset(found)
