"""Stores a student's last score on an exercise, and how many hints they have seen.

The data is in `.progress.json`, next to the student's file. It only guides the student, so a file
that is damaged or cannot be written is silently ignored.
"""

import contextlib
import json
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from grader import writing
from grader.course import handout
from grader.course.exercise import Exercise
from grader.points import rounded
from grader.results import Result
from grader.student.workspace import own_file

_FORMAT = 1
_FILE_NAME = ".progress.json"


@dataclass(frozen=True)
class SavedProgress:
    """The contents of one `.progress.json`. The names of these fields are the file's keys."""

    format: int = _FORMAT
    hints: int = 0
    """The number of hints that the student has seen."""
    score: float | None = None
    is_done: bool = False
    checksum: int = 0
    """The checksum of the student's main file when it earned the score."""
    setting: int | None = None
    """The checksum of the other files that the score depends on, or None if none was stored."""


class Checksums(NamedTuple):
    """The checksums that show whether a saved score is still up to date."""

    main_file: int
    other_files: int
    """The checksum of the exercise's own files and tests, and of the rest of the student's work."""


def load(exercise: Exercise) -> SavedProgress:
    """Return the student's saved progress on an exercise.

    The score is None if the work or the exercise has changed since it was graded.
    """
    file = own_file(exercise)
    saved = _read(file.parent) if file else SavedProgress()
    if saved.score is None or (now := current_checksums(exercise)) is None:
        return saved
    if saved.checksum == now.main_file and saved.setting in (None, now.other_files):
        return saved
    return replace(saved, score=None, is_done=False)


def take_hint(exercise: Exercise) -> int:
    """Count one more hint as seen, if any is left. Return how many the student may now see."""
    count = min(load(exercise).hints + 1, len(exercise.spec.hints))
    if file := own_file(exercise):
        _update(file.parent, hints=count)
    return count


def save_score(exercise: Exercise, result: Result, checksums: Checksums) -> None:
    """Save a result's score in the student's `.progress.json`, if the work was graded.

    `checksums` are those of the files that the score depends on. They must be from before grading,
    because the student may have saved a file since.
    """
    if result.status != "graded" or result.score is None:
        return
    if file := own_file(exercise):
        _update(
            file.parent,
            score=rounded(result.score, result.max_score),
            is_done=result.is_done,
            checksum=checksums.main_file,
            setting=checksums.other_files,
        )


def forget_score(folder: Path) -> None:
    """Clear the score that is saved in an exercise's folder.

    This is for when a newer handout replaces that exercise.
    """
    if (folder / _FILE_NAME).is_file():
        _update(folder, score=None, is_done=False)


def current_checksums(exercise: Exercise) -> Checksums | None:
    """Return checksums of the student's and the exercise's files that the score depends on.

    Return None if the current folder is not in a workspace, a handout or a course.
    """
    file = own_file(exercise)
    if file is None:
        return None
    others = [exercise.yaml_file, exercise.public / handout.NAME, *exercise.suite]
    others += sorted(file.parent.glob(f"[!.]*{file.suffix}"))
    others += (exercise.top_of(file) / name for name in exercise.parts[1:])
    if exercise.spec.max_score > exercise.spec.points:  # The questions are worth points too.
        others += sorted(file.parent.glob("*my-answers*"))
    return Checksums(_checksum([file]), _checksum(others))


def _checksum(files: list[Path]) -> int:
    return zlib.crc32(b"".join(writing.read(file) or b"" for file in files))


def _update(folder: Path, **changes: Any) -> None:
    """Change some fields of the `.progress.json` in a folder.

    A file with another version of the format is left alone.
    """
    saved = _read(folder)
    if saved.format == _FORMAT and folder.is_dir():
        text = json.dumps(asdict(replace(saved, **changes))) + "\n"
        with contextlib.suppress(writing.CannotWrite):
            writing.replace(folder / _FILE_NAME, text.encode())


def _read(folder: Path) -> SavedProgress:
    """Return the progress that is saved in a folder. A missing or damaged file counts as empty."""
    with contextlib.suppress(OSError, ValueError, RecursionError):
        match json.loads((folder / _FILE_NAME).read_bytes()):
            case {"format": int(format)} if format != _FORMAT:
                return SavedProgress(format)
            case {
                "hints": int(hints),
                "score": int() | float() | None as score,
                "is_done": bool(is_done),
                "checksum": int(checksum),
            } as data:
                setting = data.get("setting")
                return SavedProgress(_FORMAT, max(hints, 0), score, is_done, checksum, setting)
    return SavedProgress()
