"""The data in a gradebook from any LMS: a row for each student, and columns for marks."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property

from grader.lms.tables import Line, Table


@dataclass(frozen=True)
class Dates:
    """The times that a gradebook lists for one student, in the LMS's time zone."""

    submitted: datetime | None = None
    """When the student last changed their submission."""
    due: datetime | None = None
    extended_to: datetime | None = None
    """When the student's extension ends, if they have one."""
    unreadable: str = ""
    """The text of the first date in the row that could not be understood, if there is one."""


@dataclass(frozen=True, eq=False)
class GradebookRow:
    """One student in a gradebook."""

    line: Line
    id: str
    """The id that the LMS uses for the student."""
    name: str
    keys: tuple[str, ...] = ()
    """Usernames, student numbers and email addresses that may identify the student elsewhere."""
    teams: tuple[str, ...] = ()
    """The name of the student's team, from each column that may hold one."""
    alias: str = ""
    """The word, such as "Participant", that replaces the student's name in blind marking."""
    dates: Dates = Dates()
    is_locked: bool = False
    """Whether the LMS does not allow this student's grade to be changed."""
    is_draft: bool = False
    """Whether the student has uploaded work, but has not yet submitted it for grading."""
    is_test_student: bool = False
    """Whether this is the account with which a teacher previews the course."""


@dataclass(frozen=True)
class Column:
    """A gradebook column that might take marks."""

    index: int
    title: str
    maximum: Fraction | None
    sample: str = ""
    """An example of a number from the file, which shows the decimal format to write marks in."""
    refusal: str = ""
    """Why this column cannot take points and how to fix that, or an empty string if it can."""
    number: str = ""
    """The LMS's number at the end of the heading, if any. It stays when the column is renamed."""
    is_descriptive: bool = False
    """Whether the column seems to hold facts about students, as "Section" does, and not marks."""


@dataclass(frozen=True)
class Gradebook:
    """A CSV file of students and marks, as understood by the module of its LMS."""

    table: Table
    system: str
    """The name of the LMS that exported it, or "list" for a teacher's own class list."""
    rows: list[GradebookRow]
    columns: list[Column]
    is_own_list: bool = False
    """Whether this is the teacher's own list, and no LMS export. Only a list gets new columns."""
    is_for_one_assignment: bool = False
    """Whether the file covers a single assignment, so that its only column is the one to fill."""

    @cached_property
    def has_times(self) -> bool:
        """Whether the gradebook says when students handed in their work."""
        return any(row.dates.submitted for row in self.rows)

    def heading(self, column: Column) -> str:
        """Return the column's full heading in the file, or its title if it is a new column."""
        return self.table.header[column.index] or column.title

    def is_added(self, column: Column) -> bool:
        """Return whether Plygrade is adding this column, because the file does not have it."""
        return column.index >= len(self.table.header.raw)
