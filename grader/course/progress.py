"""What a student's folder remembers of an exercise: the last score, and the hints shown.

It only guides the student, so a file that is damaged or cannot be written is no fault.
"""

import contextlib
import json
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from grader.course.exercise import Exercise
from grader.course.workspace import own_file, save
from grader.errors import UsageError
from grader.results import Result, rounded

FORMAT = 1
_NAME = ".progress.json"


@dataclass(frozen=True)
class Progress:
    format: int = FORMAT
    hints: int = 0
    score: float | None = None
    is_done: bool = False
    checksum: int = 0
    """Of the file that earned the score."""


def load(exercise: Exercise) -> Progress:
    """It has a score only if the student's file is still the one that earned it."""
    file = own_file(exercise)
    progress = _read(file) if file else Progress()
    if file and progress.checksum != _checksum(file):
        return replace(progress, score=None, is_done=False)
    return progress


def update(exercise: Exercise, **changes: Any) -> None:
    if (file := own_file(exercise)) and (progress := _read(file)).format == FORMAT:
        with contextlib.suppress(UsageError):
            save(file.with_name(_NAME), json.dumps(asdict(replace(progress, **changes))) + "\n")


def checksum(exercise: Exercise) -> int:
    file = own_file(exercise)
    return _checksum(file) if file else 0


def record(exercise: Exercise, result: Result, checksum: int) -> None:
    """`checksum` was taken before grading, in case the file has been saved since."""
    if result.status == "graded" and result.score is not None:
        score = rounded(result.score, result.max_score)
        update(exercise, score=score, is_done=result.is_done, checksum=checksum)


def _read(file: Path) -> Progress:
    with contextlib.suppress(OSError, ValueError, RecursionError):
        match json.loads(file.with_name(_NAME).read_bytes()):
            case {"format": int(format)} if format != FORMAT:
                return Progress(format)
            case {
                "hints": int(hints),
                "score": int() | float() | None as score,
                "is_done": bool(is_done),
                "checksum": int(checksum),
            }:
                return Progress(FORMAT, max(hints, 0), score, is_done, checksum)
    return Progress()


def _checksum(file: Path) -> int:
    with contextlib.suppress(OSError):
        if file.is_file():
            return zlib.crc32(file.read_bytes())
    return 0
