"""Records which files outside its own folder a suite opens or imports."""

import os
import sys
from typing import Any

from grader.judge.suites.suite_copy import SuiteCopy

_OPENING_EVENTS = ("open", "sqlite3.connect")


class OpenedFiles:
    """An audit hook that records the course's files as a suite opens them."""

    def __init__(self, suite_copy: SuiteCopy) -> None:
        """Start watching. Call this before the suite is imported."""
        self.is_watching = True
        self.names: set[str] = set()
        """The files that were opened, as paths relative to the course's folder."""
        self._outside = suite_copy.files_outside()
        if self._outside:  # An audit hook slows the judge down.
            sys.addaudithook(self._on_audit_event)

    def _on_audit_event(self, event: str, args: tuple[Any, ...]) -> None:
        is_path = event in _OPENING_EVENTS and isinstance(args[0], (str, bytes, os.PathLike))
        if is_path and self.is_watching:
            name = self._outside.get(os.path.abspath(os.fsdecode(args[0])))
            if name:
                self.names.add(name)
