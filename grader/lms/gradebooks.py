"""What every gradebook has: people, and columns that take marks."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from grader.lms.tables import Line, Table


@dataclass(frozen=True, eq=False)
class Person:
    line: Line
    id: str
    """The LMS's own."""
    name: str
    keys: tuple[str, ...] = ()
    """What may stand for them in any download: a username, a number, an address."""
    groups: tuple[str, ...] = ()
    """The name of their group, or each cell that may be that."""
    alias: str = ""
    """What a download calls them in blind marking."""
    time: datetime | None = None
    """When they last changed their submission."""
    is_locked: bool = False
    is_draft: bool = False


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    maximum: Fraction | None
    sample: str = ""
    """A number as this file writes it."""
    refusal: str = ""
    """Why points cannot go into it, and the fix."""


@dataclass(frozen=True)
class Gradebook:
    table: Table
    system: str
    people: list[Person]
    columns: list[Column]

    def heading(self, column: Column) -> str:
        return self.table.header[column.index] or column.title
