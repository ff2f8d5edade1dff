"""`Source`, the text of one file of code, and `Rejected`, the error for work that cannot run."""

from dataclasses import dataclass
from functools import cached_property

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


@dataclass(frozen=True)
class Source:
    """The decoded text of one file of code. For a notebook, its code cells joined together."""

    name: str
    """The file's name or path, as the student handed it in."""
    text: str
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook, each code cell's number and the line of `text` at which it starts."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> str:
        """Describe where a line is, as "line 7" or, in a notebook, as "cell 2, line 3"."""
        for number, first in reversed(self.cells):
            if first <= line:
                return f"cell {number}, line {line - first + 1}"
        return f"line {line}"

    def frame(self, line: int, function: str = "", repeats: int = 0) -> Frame:
        """Return a traceback entry for one line of this file."""
        text = self.lines[line - 1].strip() if 0 < line <= len(self.lines) else ""
        return Frame(self.name, self.place(line), text, function, repeats)
