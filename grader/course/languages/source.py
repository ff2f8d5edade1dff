"""`Source`, the text of one file of code, and `Rejected`, the error for work that cannot run."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from grader.results import Frame, Obstacle, Result, status_for


class Rejected(Exception):
    """A submission or one of its files cannot be run. The message says why, and what to do."""

    def __init__(
        self,
        obstacle: Obstacle,
        message: str,
        file: str = "",
        location: Frame | None = None,
        source: "Source | None" = None,
    ) -> None:
        super().__init__(message)
        self.obstacle = obstacle
        self.status = status_for(obstacle)
        self.file = file
        self.location = location
        self.source = source

    def result(self, blank: Result) -> Result:
        """Return the result that reports this error.

        `blank` is a result for the same exercise in which no check has been run.
        """
        return blank.without_a_run(self.obstacle, str(self), self.file, self.location)

    def __reduce__(self) -> tuple[type["Rejected"], tuple[object, ...]]:
        return Rejected, (self.obstacle, str(self), self.file, self.location, self.source)


class CellSigns(NamedTuple):
    """What shows which of a starter's cells a student's cell is a copy of."""

    keys: tuple[str, ...]
    """The ids in its metadata."""
    text: str
    """A digest of its text, or "" if it is blank."""
    is_code: bool


class Layout(NamedTuple):
    """How a student's notebook relates to the starter of a notebook exercise."""

    steps: tuple[tuple[int, int], ...]
    """Where the teacher's code runs: a place in the plan, and the student's cell just before it."""
    answers: tuple[tuple[str, int], ...]
    """The name and the cell of each answer that is marked by hand."""
    prose: str
    """A digest of the cells that are not code, which are part of the work too."""
    is_started: bool


@dataclass(frozen=True)
class Source:
    """The decoded text of one file of code. For a notebook, its code cells joined together."""

    name: str
    """The file's name or path, as the student handed it in."""
    text: str
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook, each code cell's number and the line of `text` at which it starts."""
    warnings: tuple[str, ...] = ()
    # Stored results are looked up by a digest of this class's repr, so these are left out of it.
    signs: tuple[CellSigns, ...] = field(default=(), repr=False)
    """For a notebook, what identifies each of its cells."""
    layout: Layout | None = field(default=None, repr=False)
    """In a notebook exercise, where the teacher's tests run among the student's cells."""
    doubts: tuple[str, ...] = field(default=(), repr=False)
    """The warnings that the teacher should see too, since the score may not be the one deserved."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> str:
        """Describe where a line is, as "line 7" or, in a notebook, as "cell 2, line 3"."""
        for number, first in reversed(self.cells):
            if first <= line:
                return f"cell {number}, line {line - first + 1}"
        return f"line {line}"

    def with_text(self, text: str) -> "Source":
        """Return a copy with an edited text, in which each cell starts at its line's new place."""
        old, new = self.lines, text.split("\n")
        if not self.cells or len(old) == len(new):
            return replace(self, text=text)
        from difflib import SequenceMatcher

        blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()

        def moved(index: int) -> int:
            # A line that is inserted between two cells stays with the first of them.
            _, start, _, new_start, new_end = next(b for b in blocks if b[1] <= index < b[2])
            return min(new_start + index - start, new_end)

        cells = tuple((number, moved(first - 1) + 1) for number, first in self.cells)
        return replace(self, text=text, cells=cells)

    def frame(self, line: int, function: str = "", repeats: int = 0) -> Frame:
        """Return a traceback entry for one line of this file."""
        text = self.lines[line - 1].strip() if 0 < line <= len(self.lines) else ""
        return Frame(self.name, self.place(line), text, function, repeats)
