"""Reads and changes the files that a teacher edits in a marks folder.

They are policy.yaml, and the CSV files that `HEADINGS` lists.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

from grader import writing
from grader.classroom.digests import digest
from grader.errors import UsageError, nearest
from grader.lms.systems import FOR_GRADEBOOKS
from grader.lms.tables import MAX_BYTES, Line, Table, escape_formula, unescape_formula
from grader.reports.wording import safe

Cells = Mapping[str, str]
"""The cells of one CSV row, by their column headings."""

POLICY_FILE = "policy.yaml"
EXTENSIONS, OVERRIDES, MATCHES = "extensions.csv", "overrides.csv", "matches.csv"
ADJUSTMENTS, RUBRIC, SUBMITTED = "adjustments.csv", "rubric.csv", "submitted.csv"
EDITS = "review-edits.json"
"""The file in which `grade review` records what it has changed in the CSV files."""
HEADINGS = {
    EXTENSIONS: ("student_id", "exercise", "until"),
    OVERRIDES: ("student_id", "exercise", "score", "reason"),
    MATCHES: ("student_id", "gradebook_id"),
    ADJUSTMENTS: (
        *("student_id", "exercise", "criterion", "points", "comment"),
        *("item", "file", "line", "marker"),
    ),
    RUBRIC: ("item", "exercise", "criterion", "points", "comment"),
    SUBMITTED: ("student_id", "exercise", "time"),
}
"""The columns of each CSV file. Every row needs a value in the first."""
_OPTIONAL = ("exercise", "criterion")
"""The columns that a file may lack. A heading that looks like one of them is refused."""
_EXTRAS = ("item", "file", "line", "marker")
"""The columns that adjustments.csv may lack, whatever other columns the teacher has added."""
_NUMBERS = ("points", "score", "until")
"""The columns whose values may start with a sign. They are parsed before a row is saved."""
_COMMENT_WIDTH = 96


class RowChange(NamedTuple):
    """A change to one row of a CSV file. Without `old` it adds a row, and without `new` it removes
    one.
    """

    old: Cells | None
    new: Cells | None


@dataclass(frozen=True)
class ListRow:
    """One row of one of the teacher's CSV files."""

    place: str
    """The row's location for messages, as `path:line`."""
    cells: Cells
    separator: str

    def __getitem__(self, heading: str) -> str:
        return self.cells[heading]


def cells_to_save(cells: Cells) -> Cells:
    """Return a row without control characters, and with no text that a spreadsheet would run."""
    cleaned = {}
    for heading, text in cells.items():
        text = safe(text.replace("\r\n", "\n")).strip()
        cleaned[heading] = text if heading in _NUMBERS else escape_formula(unescape_formula(text))
    return cleaned


def row_text(cells: Cells) -> str:
    """Return a row as it would stand in a CSV file, without its empty last cells, for messages."""
    line = io.StringIO()
    csv.writer(line).writerow(cells.values())
    return line.getvalue().strip().rstrip(",")


class RowConflict(UsageError):
    """Raised if two rows contradict each other, or if a row to be edited was changed elsewhere."""


@dataclass(frozen=True)
class TeacherFiles:
    """An immutable snapshot of policy.yaml and the CSV files that a teacher edits.

    It includes review-edits.json. Only `save_over` writes to the disk.
    """

    folder: Path
    contents: Mapping[str, bytes | None]
    """Each file's bytes, by its name. They are empty if it is absent, and None if it is unreadable.
    """

    @classmethod
    def read(cls, folder: Path) -> "TeacherFiles":
        return cls(folder, {name: _read(folder / name) for name in (POLICY_FILE, *HEADINGS, EDITS)})

    @cached_property
    def digest(self) -> str:
        """Return a digest of the teacher's files, to detect a change in them.

        A file that is still as Plygrade created it counts the same as an absent file.
        """
        blank = templates()
        decided = {name: data for name, data in self.contents.items() if data != blank.get(name)}
        return digest([(name, writing.digest(data)) for name, data in decided.items() if data])

    def rows(self, name: str) -> Sequence[ListRow]:
        """Return the rows of one CSV file. Raise UsageError if the file or a row is malformed."""
        return _parse_rows(self._table(name))

    def with_file(self, name: str, data: bytes) -> "TeacherFiles":
        return replace(self, contents={**self.contents, name: data})

    def with_changes(self, name: str, changes: Sequence[RowChange]) -> "TeacherFiles":
        """Return a copy in which some rows of one CSV file are changed, added or removed.

        A column is added if a new row needs it, and the rest of the file stays as it is. Raise
        RowConflict if a row to change or remove is no longer there.
        """
        table = self._table(name)
        columns = _column_indexes(table)
        needed = {heading for _, new in changes if new for heading in new if new[heading]}
        if missing := [each for each in columns if each in needed and columns[each] is None]:
            width = max(len(each.raw) for each in (table.header, *table.lines))
            wider = table.with_rows({table.header: dict(enumerate(missing, start=width))})
            return self.with_file(name, wider).with_changes(name, changes)

        def by_index(cells: Cells) -> dict[int, str]:
            return {n: cells.get(heading, "") for heading, n in columns.items() if n is not None}

        lines = defaultdict(list)
        if any(old for old, _ in changes):
            for line, row in zip(table.lines, self.rows(name), strict=True):
                lines[tuple(row.cells.values())].append(line)
        changed, added = {}, []
        for old, new in changes:
            if old:
                same = lines[tuple(old.get(heading, "") for heading in columns)]
                if not same:
                    raise RowConflict(f"That row of {name} has been changed elsewhere meanwhile.")
                changed[same.pop(0)] = by_index(new) if new else None
            elif new:
                added.append(by_index(new))
        return self.with_file(name, table.with_rows(changed, added))

    def save_over(self, earlier: "TeacherFiles") -> None:
        """Write to the disk each file that differs from the snapshot `earlier`.

        review-edits.json, which lists the review's edits, is written first. If the process is
        killed before the CSV file is written, the edit is later detected as lost, and can be
        restored. rubric.csv comes next, because other rows may refer to its new items.
        """
        for name in dict.fromkeys((EDITS, RUBRIC, *self.contents)):
            if (data := self.contents[name]) is not None and data != earlier.contents[name]:
                writing.replace(self.folder / name, data)

    def _table(self, name: str) -> Table:
        path, data = self.folder / name, self.contents[name]
        if data is None:
            return Table(path, None, HEADINGS[name])  # This reads the file, and raises the error.
        table = _parse_table(path, data)
        return table if table.header.raw else _parse_table(path, templates()[name])


@cache
def templates() -> dict[str, bytes]:
    """Return the initial contents of policy.yaml and the teacher's CSV files, by file name."""
    comments = [
        fill(each.late_policy_warning, _COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# ")
        for each in FOR_GRADEBOOKS
        if each.late_policy_warning
    ]
    policy = Path(__file__).with_name(POLICY_FILE).read_text(encoding="utf-8")
    policy = policy.replace("# WARNINGS", "\n".join(comments))
    headers = {name: f"{','.join(headings)}\n" for name, headings in HEADINGS.items()}
    return {name: text.encode() for name, text in {POLICY_FILE: policy, **headers}.items()}


def _read(path: Path) -> bytes | None:
    """Return a file's bytes: empty if it is absent, and None if it is too large or unreadable."""
    if not path.exists():
        return b""
    return None if path.stat().st_size > MAX_BYTES else writing.read(path)


@lru_cache(maxsize=16)
def _parse_table(path: Path, data: bytes) -> Table:
    return Table(path, data, HEADINGS[path.name])


@lru_cache(maxsize=16)
def _parse_rows(table: Table) -> Sequence[ListRow]:
    columns = _column_indexes(table)
    first = next(iter(columns))
    fix = "Copy it from grades.csv." if first == "student_id" else "Give it a short name."
    rows = []
    for line in table.lines:
        cells = _cells(line, columns)
        if not cells[first]:
            table.fail(line, f"this row has no {first}. {fix}")
        rows.append(ListRow(f"{table.path}:{line.number}", cells, table.separator))
    return rows


def _cells(line: Line, columns: Mapping[str, int | None]) -> dict[str, str]:
    cells, count = line.cells, len(line.cells)
    return {name: "" if n is None or n >= count else cells[n] for name, n in columns.items()}


def _column_indexes(table: Table) -> dict[str, int | None]:
    """Return the index of each expected column, or None for an optional one that is absent."""
    columns = {heading: table.column(heading) for heading in HEADINGS[table.path.name]}
    _check_header(table, columns)
    return columns


def _check_header(table: Table, columns: Mapping[str, int | None]) -> None:
    given = [cell.lower() for cell in table.header.cells if cell]
    optional, extras = set(_OPTIONAL), set()
    if table.path.name == ADJUSTMENTS:
        extras = set(_EXTRAS)
        if columns["item"] is not None:  # The rubric then has the points and the comments.
            optional |= {"points", "comment"}
    for heading, index in columns.items():
        # Without an "exercise" column, a row may apply to every exercise. So a misspelt optional
        # column must not count as absent.
        is_needed = heading not in optional or nearest(heading, given)
        if index is None and is_needed and heading not in extras:
            table.fail(
                table.header,
                f'there is no column "{heading}". The first row must be: {",".join(columns)}',
            )
        if given.count(heading) > 1:
            table.fail(table.header, f'there are two columns "{heading}". Keep only one.')
