"""What every gradebook has: a row for each student, and columns that take marks."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property

from grader.lms.tables import Line, Table


@dataclass(frozen=True)
class Dates:
    """The times that a gradebook gives for one student. They are in the LMS's time zone."""

    submitted: datetime | None = None
    """When the student last changed their submission."""
    due: datetime | None = None
    extended_to: datetime | None = None
    unreadable: str = ""
    """The text of a date that is there, and that we cannot read."""


@dataclass(frozen=True, eq=False)
class Row:
    """One student in a gradebook."""

    line: Line
    id: str
    """The LMS's own."""
    name: str
    keys: tuple[str, ...] = ()
    """What may stand for the student in any download: a username, a number, an address."""
    teams: tuple[str, ...] = ()
    """The names of the student's team."""
    alias: str = ""
    """What a download calls the student in blind marking."""
    dates: Dates = Dates()
    is_locked: bool = False
    is_draft: bool = False
    is_dummy: bool = False
    """Whether this is the account with which a teacher previews the course."""


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    maximum: Fraction | None
    sample: str = ""
    """A number as this file writes it."""
    refusal: str = ""
    """Why points cannot go into it, and the fix."""
    number: str = ""
    """How its heading ends, if that is a number that stays when the column is renamed."""
    is_descriptive: bool = False
    """Whether it seems to describe the students, as "Section" does, and not to hold marks."""


@dataclass(frozen=True)
class Gradebook:
    table: Table
    system: str
    rows: list[Row]
    columns: list[Column]
    is_own_list: bool = False
    """Whether the teacher keeps it, and no LMS. Only then may a column be added."""
    is_for_one_assignment: bool = False
    """Whether it was exported from the assignment itself, so that its one column is surely ours."""

    @cached_property
    def has_times(self) -> bool:
        """Whether it says when students handed in their work."""
        return any(row.dates.submitted for row in self.rows)

    def heading(self, column: Column) -> str:
        return self.table.header[column.index] or column.title

    def is_added(self, column: Column) -> bool:
        return column.index >= len(self.table.header.raw)
