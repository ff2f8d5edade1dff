"""A submission, and the reasons why there may be none."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from grader.languages.java.outline import looks_like_java
from grader.languages.python.outline import Definition
from grader.languages.python.parsing import parse
from grader.results import Frame, Status


class Rejected(Exception):
    """There is nothing to run. The message says why, and what to do."""

    def __init__(
        self,
        status: Status,
        message: str,
        file: str = "",
        location: Frame | None = None,
        source: "Source | None" = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.file = file
        self.location = location
        self.source = source


@dataclass(frozen=True)
class Source:
    name: str
    """What the student called the file."""
    text: str
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook: the number and first line of each code cell."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def is_java(self) -> bool:
        return looks_like_java(self.name, self.text)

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


@dataclass(frozen=True)
class Submission:
    main: Source
    definitions: Mapping[str, Definition]
    helpers: Mapping[str, Source] = field(default_factory=dict)
    """The student's other modules, by their path from the main file's folder."""
    data: Mapping[str, bytes] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    copy_of_starter: bool = False

    @property
    def tree(self) -> ast.Module:
        """Parsed when needed: a submission must be quick to send to another process."""
        return parse(self.main.text)
