"""Parses rubric.csv, whose rows are *items*: remarks that are given to many students.

A row of adjustments.csv gives an item by its name. So changing the item changes every mark and
report that has it.
"""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from grader.classroom.decisions.files import ListRow, row_text
from grader.errors import UsageError
from grader.lms.names import normalise_id, words
from grader.lms.tables import parse_score, unescape_formula

_WORDS_IN_NAME = 3
_MAX_NAME_LENGTH = 30


@dataclass(frozen=True)
class RubricItem:
    """One row of rubric.csv."""

    row: ListRow
    name: str
    criterion: str
    """The criterion whose points the item changes. If it is empty, it changes the score."""
    points: Fraction | None
    comment: str

    @property
    def meaning(self) -> tuple[object, ...]:
        """Return a value that is equal for two rows that say the same, whatever their names."""
        exercise, criterion = self.row["exercise"].casefold(), self.criterion.casefold()
        return exercise, criterion, self.points or None, tuple(self.comment.split())


class Rubric:
    """The items of rubric.csv. The constructor raises UsageError for a row that is invalid."""

    def __init__(self, rows: Iterable[ListRow]) -> None:
        self._versions: dict[str, list[RubricItem]] = {}
        """The rows for each item's key. There are several only if they contradict each other."""
        for item in map(parse_item, rows):
            versions = self._versions.setdefault(item_key(item.name), [])
            if all(each.meaning != item.meaning for each in versions):
                versions.append(item)

    def __iter__(self) -> Iterator[RubricItem]:
        return (item for versions in self._versions.values() for item in versions)

    def __contains__(self, name: object) -> bool:
        return item_key(str(name)) in self._versions

    def find(self, name: str) -> list[RubricItem]:
        """Return the rows that define the item of this name. An item that is clear has one."""
        return self._versions.get(item_key(name), [])

    def conflict_over(self, name: str) -> str:
        """Return a message for the teacher if several rows define an item differently, or ""."""
        if len(versions := self.find(name)) < 2:
            return ""
        rows = " and ".join(f"`{row_text(each.row.cells)}` ({each.row.place})" for each in versions)
        return f'The rubric has the item "{versions[0].name}" as {rows}. Keep only one.'


def item_key(name: str) -> str:
    """Return an item's name in a form that stays equal when a spreadsheet saves it."""
    return normalise_id(unescape_formula(name))


def name_for(comment: str, taken: Container[str]) -> str:
    """Return a name for a new item, made of its comment's first words, that is not `taken`."""
    first = [word for each in words(comment) if (word := re.sub(r"[\W\d]", "", each))]
    stem = "-".join(first[:_WORDS_IN_NAME])[:_MAX_NAME_LENGTH]
    if len(first) < 2:  # A spreadsheet would turn "true" into a value, and "may-2" into a date.
        stem = f"item-{stem}".rstrip("-")
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def parse_item(row: ListRow) -> RubricItem:
    """Parse one row of rubric.csv. Raise UsageError if it is invalid."""
    points, out_of, comment = parse_points_and_comment(row)
    if out_of:
        raise UsageError(
            f"{row.place}: an item adds points or takes them away. Write them as in -0.5, not as "
            f'"{row["points"]}".'
        )
    name, criterion = unescape_formula(row["item"]), unescape_formula(row["criterion"])
    return RubricItem(row, name, criterion, points, comment)


def parse_points_and_comment(row: ListRow) -> tuple[Fraction | None, Fraction | None, str]:
    """Return the points, their maximum and the comment in a row of rubric.csv or adjustments.csv.

    The points are None if their cell is empty. The maximum is None unless they are written as in
    "1 of 2". Raise UsageError if they are not a number.
    """
    text = row["points"]
    comment = unescape_formula(row["comment"]).replace("\r\n", "\n")
    points, out_of = parse_score(text) if text else (None, None)
    if text and points is None:
        raise not_a_number(row)
    if row.separator == "," and re.fullmatch(r"[-+]?\d+", text) and comment.isdecimal():
        raise UsageError(
            f'{row.place}: this could be {text} points with the comment "{comment}", or '
            f"{text}.{comment} points. Write the points with a decimal point."
        )
    return points, out_of, comment


def not_a_number(row: ListRow) -> UsageError:
    """Return the error to raise for a row whose points cannot be read."""
    return UsageError(
        f'{row.place}: the points must be a number, such as 1.5 or -1, not "{row["points"]}". '
        "Leave them empty for a comment alone."
    )
