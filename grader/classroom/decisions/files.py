"""The files that a teacher keeps in a marks folder: the policy, and four lists of rows."""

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
"""By their headings."""

RULES = "policy.yaml"
EXTENSIONS, OVERRIDES, MATCHES = "extensions.csv", "overrides.csv", "matches.csv"
ADJUSTMENTS = "adjustments.csv"
EDITS = "review-edits.json"
"""The review's own record of what it has changed in the lists."""
HEADINGS = {
    EXTENSIONS: ("student_id", "exercise", "until"),
    OVERRIDES: ("student_id", "exercise", "score", "reason"),
    MATCHES: ("student_id", "gradebook_id"),
    ADJUSTMENTS: ("student_id", "exercise", "criterion", "points", "comment"),
}
_OPTIONAL = ("exercise", "criterion")


@dataclass(frozen=True)
class ListRow:
    place: str
    """The file and line."""
    cells: Cells
    separator: str

    def __getitem__(self, heading: str) -> str:
        return self.cells[heading]


class Conflict(UsageError):
    """Two rows contradict each other, or one that was to be changed is no longer as it was seen."""


@dataclass(frozen=True)
class TeacherFiles:
    """The files as they were at one moment. A change gives a new copy, and saves nothing."""

    folder: Path
    contents: Mapping[str, bytes | None]
    """By their names. A file that is absent is empty, and one that cannot be read is None."""

    @classmethod
    def read(cls, folder: Path) -> "TeacherFiles":
        return cls(folder, {name: _read(folder / name) for name in (RULES, *HEADINGS, EDITS)})

    @cached_property
    def digest(self) -> str:
        """A file with nothing decided in it counts as one that is not there."""
        blank = templates()
        decided = {name: data for name, data in self.contents.items() if data != blank.get(name)}
        return digest([(name, writing.digest(data)) for name, data in decided.items() if data])

    def rows(self, name: str) -> Iterator[ListRow]:
        table = self._table(name)
        columns = _columns(table)
        for line in table.lines:
            if not (cells := _cells(line, columns))["student_id"]:
                table.fail(line, "this row has no student_id. Copy it from grades.csv.")
            yield ListRow(f"{table.path}:{line.number}", cells, table.separator)

    def with_file(self, name: str, data: bytes) -> "TeacherFiles":
        return replace(self, contents={**self.contents, name: data})

    def with_change(self, name: str, old: Cells | None, new: Cells | None) -> "TeacherFiles":
        """With one row added, changed or removed, and any column that it needs. The rest stays."""
        columns = _columns(table := self._table(name))
        line = None
        if old:
            line = next((each for each in table.lines if _cells(each, columns) == old), None)
            if line is None:
                raise Conflict(f"That row of {name} has been changed elsewhere meanwhile.")
        if not new:
            return self.with_file(name, table.with_row(line, None))
        for heading in (each for each in new if new[each] and columns[each] is None):
            width = max(len(each.raw) for each in (table.header, *table.lines))
            wider = table.with_row(table.header, {width: heading})
            return self.with_file(name, wider).with_change(name, old, new)
        cells = {index: new[heading] for heading, index in columns.items() if index is not None}
        return self.with_file(name, table.with_row(line, cells))

    def save_over(self, earlier: "TeacherFiles") -> None:
        """Write the files that differ from `earlier`.

        The record of edits goes first. After a kill, the edit is then found to be lost, and can
        be put back.
        """
        for name in (EDITS, *HEADINGS):
            if (data := self.contents[name]) is not None and data != earlier.contents[name]:
                writing.replace(self.folder / name, data)

    def _table(self, name: str) -> Table:
        path, data = self.folder / name, self.contents[name]
        if data is None:
            return Table(path, None, HEADINGS[name])  # It says why the file cannot be read.
        table = _parsed(path, data)
        return table if table.header.raw else _parsed(path, templates()[name])


@cache
def templates() -> dict[str, bytes]:
    """The teacher's files, with nothing decided in them."""
    warnings = (each.late_policy_warning for each in FOR_GRADEBOOKS if each.late_policy_warning)
    comments = (fill(each, 96, initial_indent="# ", subsequent_indent="# ") for each in warnings)
    rules = Path(__file__).with_name(RULES).read_text(encoding="utf-8")
    rules = rules.replace("# WARNINGS", "\n".join(comments))
    headers = {name: f"{','.join(headings)}\n" for name, headings in HEADINGS.items()}
    return {name: text.encode() for name, text in {RULES: rules, **headers}.items()}


def _read(path: Path) -> bytes | None:
    if not path.exists():
        return b""
    return None if path.stat().st_size > MAX_BYTES else writing.read(path)


@lru_cache(maxsize=8)
def _parsed(path: Path, data: bytes) -> Table:
    return Table(path, data, HEADINGS[path.name])


def _cells(line: Line, columns: Mapping[str, int | None]) -> dict[str, str]:
    cells, count = line.cells, len(line.cells)
    return {name: "" if n is None or n >= count else cells[n] for name, n in columns.items()}


def _columns(table: Table) -> dict[str, int | None]:
    headings = HEADINGS[table.path.name]
    columns = {heading: table.column(heading) for heading in headings}
    _check_header(table, columns, headings)
    return columns


def _check_header(table: Table, columns: Mapping[str, int | None], headings: Sequence[str]) -> None:
    given = [cell.lower() for cell in table.header.cells if cell]
    for heading, index in columns.items():
        # Without an "exercise" column, rows are for all. A misspelt one must not mean that.
        if index is None and (heading not in _OPTIONAL or nearest(heading, given)):
            table.fail(
                table.header,
                f'there is no column "{heading}". The first row must be: {",".join(headings)}',
            )
        if given.count(heading) > 1:
            table.fail(table.header, f'there are two columns "{heading}". Keep only one.')
