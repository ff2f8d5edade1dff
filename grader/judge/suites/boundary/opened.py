"""Notes which files outside its own folder a suite opens or imports."""

import os
import sys
from typing import Any

from grader.judge.suites.suite_copy import Stage

_OPENING = ("open", "sqlite3.connect")


class OpenedFiles:
    def __init__(self, stage: Stage) -> None:
        """It must be made before the suite is imported."""
        self.is_watching = True
        self.names: set[str] = set()
        """By their paths from the course's folder."""
        self._outside = stage.files_outside()
        if self._outside:  # An audit hook slows the judge down.
            sys.addaudithook(self._notice)

    def _notice(self, event: str, args: tuple[Any, ...]) -> None:
        is_path = event in _OPENING and isinstance(args[0], (str, bytes, os.PathLike))
        if is_path and self.is_watching:
            name = self._outside.get(os.path.abspath(os.fsdecode(args[0])))
            if name:
                self.names.add(name)
