"""Reads and writes `.paper.json`, in which `grade paper` stores the settings of a printed quiz.

With it, a later run can add students without changing anyone else's questions.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from grader import writing
from grader.classroom import stored_json
from grader.classroom.outputs.folder import PAPERS
from grader.classroom.papers.migration import from_format_1
from grader.errors import UsageError

FORMAT = 2


@dataclass
class PaperRecord:
    """The settings and students of one printed quiz. The field names are stored as JSON."""

    seed: int
    exercises: list[str] = field(default_factory=list)
    questions: int = 0
    """How many questions each student gets for each exercise."""
    names: dict[str, str] = field(default_factory=dict)
    """The name of each student who has a paper, by student id."""
    draws: dict[str, int] = field(default_factory=dict)
    """The number of the random draw that made each student's paper, by student id."""
    files: list[tuple[str, str]] = field(default_factory=list)
    """The name and digest of each file that Plygrade wrote, and so may overwrite."""
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> "PaperRecord | None":
        """Read a folder's `.paper.json`, or return None. Raise UsageError if it is unusable."""
        data = writing.read(folder / PAPERS)
        if data is None:
            return None
        try:
            stored = json.loads(data)
            if stored["format"] > FORMAT:
                raise UsageError(f"{folder} was written by a newer Plygrade. Upgrade this one.")
            if stored["format"] == 1:
                stored |= from_format_1(folder) | {"format": FORMAT}
            return stored_json.convert(stored, cls)
        except (ValueError, LookupError, TypeError, RecursionError):
            raise UsageError(f"{folder / PAPERS} is damaged. Choose a new folder.") from None

    def save(self, folder: Path, files: writing.OwnFiles) -> None:
        """Write `.paper.json` into the folder, listing `files` as those that Plygrade wrote."""
        self.files = sorted(files)
        writing.replace(folder / PAPERS, stored_json.to_json(self).encode())
