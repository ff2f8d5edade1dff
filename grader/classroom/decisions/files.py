"""Reads and changes the files that a teacher edits in a marks folder.

They are policy.yaml, extensions.csv, overrides.csv, adjustments.csv and matches.csv.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from textwrap import fill

from grader import writing
from grader.classroom.digests import digest
from grader.errors import UsageError, nearest
from grader.lms.systems import FOR_GRADEBOOKS
from grader.lms.tables import MAX_BYTES, Line, Table

Cells = Mapping[str, str]
"""The cells of one CSV row, by their column headings."""

POLICY_FILE = "policy.yaml"
EXTENSIONS, OVERRIDES, MATCHES = "extensions.csv", "overrides.csv", "matches.csv"
ADJUSTMENTS = "adjustments.csv"
EDITS = "review-edits.json"
"""The file in which `grade review` records what it has changed in the CSV files."""
HEADINGS = {
    EXTENSIONS: ("student_id", "exercise", "until"),
    OVERRIDES: ("student_id", "exercise", "score", "reason"),
    MATCHES: ("student_id", "gradebook_id"),
    ADJUSTMENTS: ("student_id", "exercise", "criterion", "points", "comment"),
}
_OPTIONAL = ("exercise", "criterion")
"""The columns that a file may lack."""
_COMMENT_WIDTH = 96


@dataclass(frozen=True)
class ListRow:
    """One row of one of the teacher's CSV files."""

    place: str
    """The row's location for messages, as `path:line`."""
    cells: Cells
    separator: str

    def __getitem__(self, heading: str) -> str:
        return self.cells[heading]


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

    def rows(self, name: str) -> Iterator[ListRow]:
        """Yield the rows of one CSV file. Raise UsageError if the file or a row is malformed."""
        table = self._table(name)
        columns = _column_indexes(table)
        for line in table.lines:
            cells = _cells(line, columns)
            if not cells["student_id"]:
                table.fail(line, "this row has no student_id. Copy it from grades.csv.")
            yield ListRow(f"{table.path}:{line.number}", cells, table.separator)

    def with_file(self, name: str, data: bytes) -> "TeacherFiles":
        return replace(self, contents={**self.contents, name: data})

    def with_change(self, name: str, old: Cells | None, new: Cells | None) -> "TeacherFiles":
        """Return a copy in which the row `old` of one CSV file is replaced by `new`.

        If `old` is None, a row is added. If `new` is None, one is removed. A column is added if the
        new row needs it, and the rest of the file stays as it is. Raise RowConflict if `old` is
        no longer there.
        """
        table = self._table(name)
        columns = _column_indexes(table)
        line = None
        if old:
            line = next((each for each in table.lines if _cells(each, columns) == old), None)
            if line is None:
                raise RowConflict(f"That row of {name} has been changed elsewhere meanwhile.")
        if not new:
            return self.with_file(name, table.with_row(line, None))
        missing = [heading for heading in new if new[heading] and columns[heading] is None]
        if missing:
            width = max(len(each.raw) for each in (table.header, *table.lines))
            wider = table.with_row(table.header, {width: missing[0]})
            return self.with_file(name, wider).with_change(name, old, new)
        cells = {index: new[heading] for heading, index in columns.items() if index is not None}
        return self.with_file(name, table.with_row(line, cells))

    def save_over(self, earlier: "TeacherFiles") -> None:
        """Write to the disk each file that differs from the snapshot `earlier`.

        review-edits.json, which lists the review's edits, is written first. If the process is
        killed before the CSV file is written, the edit is later detected as lost, and can be
        restored.
        """
        for name in (EDITS, *HEADINGS):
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


@lru_cache(maxsize=8)
def _parse_table(path: Path, data: bytes) -> Table:
    return Table(path, data, HEADINGS[path.name])


def _cells(line: Line, columns: Mapping[str, int | None]) -> dict[str, str]:
    cells, count = line.cells, len(line.cells)
    return {name: "" if n is None or n >= count else cells[n] for name, n in columns.items()}


def _column_indexes(table: Table) -> dict[str, int | None]:
    """Return the index of each expected column, or None for an optional one that is absent."""
    headings = HEADINGS[table.path.name]
    columns = {heading: table.column(heading) for heading in headings}
    _check_header(table, columns, headings)
    return columns


def _check_header(table: Table, columns: Mapping[str, int | None], headings: Sequence[str]) -> None:
    given = [cell.lower() for cell in table.header.cells if cell]
    for heading, index in columns.items():
        # Without an "exercise" column, a row may apply to every exercise. So a misspelt optional
        # column must not count as absent.
        if index is None and (heading not in _OPTIONAL or nearest(heading, given)):
            table.fail(
                table.header,
                f'there is no column "{heading}". The first row must be: {",".join(headings)}',
            )
        if given.count(heading) > 1:
            table.fail(table.header, f'there are two columns "{heading}". Keep only one.')
