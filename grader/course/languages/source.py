"""A file of code, and the reasons why there may be none to run."""

from dataclasses import dataclass
from functools import cached_property

from grader.course.languages.base import Language
from grader.results import Frame, Obstacle, Result, status_for


class Rejected(Exception):
    """There is nothing to run. The message says why, and what to do."""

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
        return blank.without_a_run(self.obstacle, str(self), self.file, self.location)

    def __reduce__(self) -> tuple[type["Rejected"], tuple[object, ...]]:
        return Rejected, (self.obstacle, str(self), self.file, self.location, self.source)


@dataclass(frozen=True)
class Source:
    name: str
    """What the student called the file."""
    text: str
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook: the number and first line of each code cell."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def language(self) -> Language:
        from grader.course.languages import LANGUAGES

        return next(each for each in LANGUAGES if each.claims(self.name, self.text))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> str:
        for number, first in reversed(self.cells):
            if first <= line:
                return f"cell {number}, line {line - first + 1}"
        return f"line {line}"

    def frame(self, line: int, function: str = "", repeats: int = 0) -> Frame:
        text = self.lines[line - 1].strip() if 0 < line <= len(self.lines) else ""
        return Frame(self.name, self.place(line), text, function, repeats)
