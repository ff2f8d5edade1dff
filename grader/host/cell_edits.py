"""Runs edited versions of a student's notebook, for the search for a suspect line."""

import contextlib
import random
from collections.abc import Mapping

from grader.host.edit_trials import EditRunner, clear_globals


class CellEditRunner(EditRunner):
    """Runs an edited notebook one cell at a time, so that tests can run between the cells."""

    def _load(self, changed: Mapping[int, str]) -> None:
        """Empty the globals, and remember the edits. No statement runs until `run_cell`."""
        self._changed = changed
        random.seed(0)
        clear_globals(vars(self._modules[self._main]))

    def run_cell(self, first: int, last: int) -> None:
        """Run the edited statements of the cell that had these first and last lines."""
        numbers = [
            number
            for number in self._chunks_in[self._main]
            if first <= self._statement_line(number) <= last
            and (self._needed[number] or number in self._changed)
        ]
        with contextlib.suppress(Exception, SystemExit):
            self._run_chunks(numbers, self._changed, vars(self._modules[self._main]), True)

    def _statement_line(self, number: int) -> int:
        """Return the line of a chunk's statement. The first chunk also has the lines above that."""
        _, line, text = self._chunks[number]
        lines = enumerate(text.split("\n"), start=line)
        return next((at for at, each in lines if each.strip()[:1] not in ("", "#")), line)
