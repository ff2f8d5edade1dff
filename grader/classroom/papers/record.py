"""`.paper.json`: what a folder of papers remembers, so that a later run only adds to it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from grader import writing
from grader.classroom import encoding
from grader.classroom.outputs.folder import PAPERS
from grader.classroom.papers.migration import from_format_1
from grader.errors import UsageError

FORMAT = 2


@dataclass
class PaperRecord:
    seed: int
    exercises: list[str] = field(default_factory=list)
    questions: int = 0
    """How many are asked on each exercise."""
    names: dict[str, str] = field(default_factory=dict)
    """Everyone who has a paper, by their id."""
    draws: dict[str, int] = field(default_factory=dict)
    """Which of their random draws each student got, by their id."""
    files: list[tuple[str, str]] = field(default_factory=list)
    """The name and digest of each file that is ours to replace."""
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> "PaperRecord | None":
        if (data := writing.read(folder / PAPERS)) is None:
            return None
        try:
            if (stored := json.loads(data))["format"] > FORMAT:
                raise UsageError(f"{folder} was written by a newer Plygrade. Upgrade this one.")
            if stored["format"] == 1:
                stored |= from_format_1(folder) | {"format": FORMAT}
            return encoding.convert(stored, cls)
        except (ValueError, LookupError, TypeError, RecursionError):
            raise UsageError(f"{folder / PAPERS} is damaged. Choose a new folder.") from None

    def save(self, folder: Path, files: writing.Made) -> None:
        self.files = sorted(files)
        writing.replace(folder / PAPERS, encoding.to_json(self).encode())
