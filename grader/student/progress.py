"""What a student's folder remembers of an exercise: the last score, and the hints shown.

It only guides the student, so a file that is damaged or cannot be written is no fault.
"""

import contextlib
import json
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from grader import writing
from grader.course import handout
from grader.course.exercise import Exercise
from grader.points import rounded
from grader.results import Result
from grader.student.workspace import own_file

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
    setting: int | None = None
    """Of all else that the score depends on. None if that was not noted."""


def load(exercise: Exercise) -> Progress:
    """It has a score only if the work and the exercise are still those that gave it."""
    file = own_file(exercise)
    progress = _read(file) if file else Progress()
    if progress.score is not None and (now := state(exercise)):
        is_same = progress.checksum == now[0] and progress.setting in (None, now[1])
        return progress if is_same else replace(progress, score=None, is_done=False)
    return progress


def take_hint(exercise: Exercise) -> int:
    """Note that one more hint is shown, if there is one. Gives how many are shown now."""
    count = min(load(exercise).hints + 1, len(exercise.spec.hints))
    _update_own(exercise, hints=count)
    return count


def _update_own(exercise: Exercise, **changes: Any) -> None:
    if file := own_file(exercise):
        _update(file, changes)


def forget_score(folder: Path) -> None:
    """For an exercise's folder in a handout that has been replaced by a newer one."""
    if (folder / _NAME).is_file():
        _update(folder / _NAME, {"score": None, "is_done": False})


def state(exercise: Exercise) -> tuple[int, int] | None:
    """The two checksums as they are now. None if there is no folder for the work."""
    if (file := own_file(exercise)) is None:
        return None
    paths = [exercise.yaml_file, exercise.public / handout.NAME, *exercise.suite]
    paths += sorted(file.parent.glob(f"[!.]*{file.suffix}"))
    paths += (exercise.top_of(file) / name for name in exercise.parts[1:])
    if exercise.spec.max_score > exercise.spec.points:
        paths += sorted(file.parent.glob("*my-answers*"))
    return _checksum([file]), _checksum(paths)


def record(exercise: Exercise, result: Result, before: tuple[int, int]) -> None:
    """`before` is the state from before grading, in case a file has been saved since."""
    if result.status == "graded" and result.score is not None:
        score = rounded(result.score, result.max_score)
        _update_own(
            exercise, score=score, is_done=result.is_done, checksum=before[0], setting=before[1]
        )


def _update(file: Path, changes: dict[str, Any]) -> None:
    if (progress := _read(file)).format == FORMAT and file.parent.is_dir():
        text = json.dumps(asdict(replace(progress, **changes))) + "\n"
        with contextlib.suppress(writing.CannotWrite):
            writing.replace(file.with_name(_NAME), text.encode())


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
            } as data:
                setting = data.get("setting")
                return Progress(FORMAT, max(hints, 0), score, is_done, checksum, setting)
    return Progress()


def _checksum(files: list[Path]) -> int:
    return zlib.crc32(b"".join(writing.read(file) or b"" for file in files))
