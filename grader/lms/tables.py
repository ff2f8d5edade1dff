"""Reads and writes CSV files, as spreadsheets and LMSs save them.

`Table` reads a file in any common encoding, with any common separator. Unlike the `csv` module, it
keeps each cell exactly as it was written. So a copy of the file can differ from the original in
chosen cells, and in no other byte. `as_csv` writes a new file.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, NoReturn

from grader.course.submissions import file_types
from grader.decoding import encoding_of
from grader.errors import UsageError
from grader.reports.wording import safe

MAX_BYTES = 50 * 2**20
_SEPARATORS = ",;\t"
_QUOTED = r' *"[^"]*(?:""[^"]*)*" *'
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_ROW_WITHOUT_QUOTES = re.compile(r'([^"\r\n]*)(?:\r\n?|\n|\Z)')
_LINE_ENDING = re.compile(r"\r\n?|\n")
_NUMBER = re.compile(r"([-+]?)(\d{0,12})(?:[.,](\d{0,20}))?([eE][-+]?\d\d?)?", re.ASCII)
_WHOLE_NUMBER = re.compile(r"(#?\d+)[.,]0+")
_MAX_TOP_LINES = 10
"""How many lines at the top of a file are searched for the header."""
_MAX_TOP_CHARACTERS = 100_000
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])')
"""An optional first line, such as `sep=;`, which tells Excel the separator."""
_BYTE_ORDER_MARK = "\ufeff"
_END_OF_FILE_PADDING = "\x1a\0"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
_FORMULA = r'(?=[\s"]*[-=+@＝＋－＠])'
"""A lookahead for text that a spreadsheet would run as a formula."""
_MINUSES = str.maketrans("−–", "--")
_THOUSANDS = re.compile(r"\d{1,3}(?:([., \xa0\u202f'])\d{3})(?:\1\d{3})*(?!\1)[.,]\d+")


@dataclass(frozen=True, eq=False)
class Line:
    """One row of a CSV file.

    `line[column]` is a cell's text without quotes or surrounding spaces. It is an empty string if
    the column is None, or is past the end of the row.
    """

    number: int
    """The line number at which the row starts in the file, counting from 1."""
    start: int
    """The offset at which the row starts in the file's text."""
    raw: list[str]
    """The cells exactly as they are in the file, with their quotes and spaces."""

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.raw) else ""

    def id(self, column: int | None) -> str:
        """Return the id in a cell. If a spreadsheet has saved 4101 as 4101.0, return 4101."""
        cell = self[column]
        return found[1] if (found := _WHOLE_NUMBER.fullmatch(cell)) else cell

    @cached_property
    def cells(self) -> list[str]:
        return [_unquoted(cell) if '"' in cell else cell.strip() for cell in self.raw]


CellChanges = Mapping[Line, Mapping[int, str]]
"""New texts for some cells of a table, by row and then by column index."""
Cell = str | int | float | None
"""A value that `as_csv` can write."""


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if _is_quoted(cell) else cell


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


class Table:
    """A parsed CSV file, which can also return copies of itself with some cells changed."""

    def __init__(self, path: Path, data: bytes | None = None, headings: Sequence[str] = ()) -> None:
        """Read and parse a file. Raise UsageError if it is not valid CSV.

        If `data` is given, it is parsed in place of the file's contents. `headings` are headings
        that the file may have. They help to find the header row if a title is above it.
        """
        self.path = path
        self.data = self._read_file() if data is None else data
        self._encoding = encoding_of(self.data)
        try:
            self._text = self.data.decode(self._encoding, "surrogateescape")
        except UnicodeError:
            self.fail(None, "the file is cut short or damaged. Download or save it again.")
        if file_types.is_binary(self._text):
            self.fail(None, "this is not a text file. Save it as CSV.")
        self._bom = _BYTE_ORDER_MARK if self._text.startswith(_BYTE_ORDER_MARK) else ""
        self.separator, start, self._has_title = self._find_header(headings)
        lines = [line for line in self._parse_lines(start) if any(line.cells)]
        self.header = lines[0] if lines else Line(1, 0, [])
        self.lines = lines[1:]
        """The rows below the header, without the empty ones."""
        for line in self.lines:
            if any(line.cells[len(self.header.raw) :]):
                self.fail(
                    line,
                    f"this row has {len(line.raw)} cells, and the header has "
                    f'{len(self.header.raw)}. Put a cell that holds "{self.separator}" in quotes.',
                )

    def fail(self, line: Line | int | None, message: str) -> NoReturn:
        """Raise UsageError with a message that starts with the file's path and any line number."""
        number = line.number if isinstance(line, Line) else line
        place = f"{self.path}:{number}" if number else self.path
        raise UsageError(f"{place}: {message}")

    def column(self, *names: str) -> int | None:
        """Return the column index of the first of these headings that the file has, or None.

        Case, spaces, hyphens and underscores are ignored.
        """
        headings = [_normalise_heading(heading) for heading in self.header.cells]
        for name in map(_normalise_heading, names):
            if name in headings:
                return headings.index(name)
        return None

    def headings_like(self, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
        """Return the result of `pattern.fullmatch` for each heading that fits, by column index."""
        headings = enumerate(self.header.cells)
        return {index: found for index, text in headings if (found := pattern.fullmatch(text))}

    def with_changes(self, changes: CellChanges) -> bytes:
        """Return the file's bytes with the given cells replaced.

        Any title above the header is removed, because no LMS imports a file that has one.
        """
        pieces = [self._bom] if self._has_title else []
        copied_up_to = self.header.start if self._has_title else 0
        for line in sorted(changes, key=lambda line: line.start):
            raw = self._raw_cells(line, changes[line])
            pieces += [self._text[copied_up_to : line.start], self.separator.join(raw)]
            copied_up_to = self._end_of(line)
        pieces.append(self._text[copied_up_to:])
        return self._encode("".join(pieces))

    def subset(self, lines: list[Line], columns: list[int], changes: CellChanges) -> bytes:
        """Return a file with the header and only these rows and columns, with cells replaced."""
        pieces = [self._bom]
        for line in (self.header, *lines):
            raw = self._raw_cells(line, changes.get(line, {}))
            cells = [raw[column] if column < len(raw) else "" for column in columns]
            pieces += [self.separator.join(cells), self._line_ending]
        return self._encode("".join(pieces))

    def with_rows(
        self,
        changed: Mapping[Line, Mapping[int, str] | None],
        added: Sequence[Mapping[int, str]] = (),
    ) -> bytes:
        """Return the file's bytes with some rows changed or removed, and some added at the end.

        Each row's new texts are given by column index. None in their place removes the row.
        """
        old_text = self._text.rstrip(_END_OF_FILE_PADDING)
        pieces, new_rows, copied_up_to = [], [], 0
        for line in sorted(changed, key=lambda line: line.start):
            pieces.append(old_text[copied_up_to : line.start])
            copied_up_to = self._end_of(line)
            if cells := changed[line]:
                new_rows.append(self.separator.join(self._raw_cells(line, cells)))
                pieces.append(new_rows[-1])
            elif ending := _LINE_ENDING.match(old_text, copied_up_to):
                copied_up_to = ending.end()
        text = "".join(pieces) + old_text[copied_up_to:]
        if added:
            blank = Line(0, 0, [""])
            last_rows = [self.separator.join(self._raw_cells(blank, each)) for each in added]
            new_rows += last_rows
            if not text.endswith(("\n", "\r")):
                text += self._line_ending
            text += "".join(row + self._line_ending for row in last_rows)
        is_unicode = self._encoding.lower().startswith("utf") and not self.data.isascii()
        is_plain = all(map(str.isascii, new_rows))
        if not is_plain and _UNDECODED_BYTE.search(text):  # The new letters could be misread later.
            self.fail(None, "the file has damaged characters. Save it again, as CSV in UTF-8.")
        if is_plain or is_unicode:
            return self._encode(text)
        # The old encoding may lack a new letter, so change to UTF-8. Excel reads that correctly
        # only if the file starts with a byte order mark.
        return text.lstrip(_BYTE_ORDER_MARK).encode("utf-8-sig", "surrogateescape")

    @cached_property
    def _line_ending(self) -> str:
        return "\r\n" if "\r\n" in self._text else "\n"

    def _encode(self, text: str) -> bytes:
        return text.encode(self._encoding, "surrogateescape")

    def _end_of(self, line: Line) -> int:
        """Return the offset in the file's text at which a row ends, before its line ending."""
        return line.start + len(self.separator.join(line.raw))

    def _raw_cells(self, line: Line, changes: Mapping[int, str]) -> list[str]:
        """Return a row's cells as they should be written, with the changes applied.

        A new text is quoted if it needs quotes, or if the cell that it replaces had them.
        """
        missing = max(changes, default=0) + 1 - len(line.raw)
        raw = line.raw + [""] * missing
        special = {self.separator, '"', "\r", "\n"}
        for column, text in changes.items():
            needs_quotes = _is_quoted(raw[column].strip()) or not special.isdisjoint(text)
            raw[column] = '"{}"'.format(text.replace('"', '""')) if needs_quotes else text
        return raw

    def _read_file(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            self.fail(None, "this file does not exist. Check the name, and the current folder.")
        except OSError as error:
            self.fail(None, f"this cannot be read ({error.strerror}). Give a CSV file.")
        if file_types.is_zip(data) or data.startswith(_OLD_EXCEL_SIGNATURE):
            self.fail(None, "this is a workbook or a zip, not a CSV file. Save it as CSV.")
        if file_type := file_types.identify(data[:300]):
            self.fail(
                None,
                f"this is {file_type.description}, not a CSV file. Download or save it as CSV.",
            )
        if len(data) > MAX_BYTES:
            self.fail(None, "the file is over 50 MB. Export only the columns that you need.")
        return data

    def _find_header(self, headings: Sequence[str]) -> tuple[str, int, bool]:
        """Return the separator, the offset of the header row, and whether a title is above it."""
        start = len(self._text) - len(self._text.lstrip(_BYTE_ORDER_MARK))
        separators = _SEPARATORS
        if declared := _SEPARATOR_LINE.match(self._text, start):
            start = declared.end()
            separators = declared[1]
        known = set(map(_normalise_heading, headings))
        lines = re.compile(r"[^\r\n]+").finditer(self._text, start, start + _MAX_TOP_CHARACTERS)
        non_empty = (line for line in lines if line[0].strip(f'{separators}" '))
        candidates = [
            _HeaderCandidate.parse(line, separators, known)
            for line in islice(non_empty, _MAX_TOP_LINES)
        ]
        if not candidates:
            return separators[0], start, False
        # A title has only one cell, or has none of the known headings. So prefer other lines.
        preferred = [each for each in candidates if each.cell_count > 1] + candidates
        header = next((each for each in preferred if each.has_known_heading), preferred[0])
        return header.separator, header.start, header is not candidates[0]

    def _parse_lines(self, position: int) -> Iterator[Line]:
        """Yield each row from this offset in the file's text onwards."""
        text = self._text.rstrip(_END_OF_FILE_PADDING)
        separator = re.escape(self.separator)
        cell = re.compile(rf'({_QUOTED}|(?! *")[^{separator}\r\n]*)({separator}|\r\n?|\n|\Z)')
        number = 1 + len(_LINE_ENDING.findall(text[:position]))
        while position < len(text):
            if plain := _ROW_WITHOUT_QUOTES.match(text, position):
                yield Line(number, position, plain[1].split(self.separator))
                position, number = plain.end(), number + 1
                continue
            line = Line(number, position, [])
            ending = self.separator
            while ending == self.separator:
                if not (found := cell.match(text, position)):
                    self.fail(
                        number,
                        "a quotation mark is not closed, or has text after it. "
                        'Inside quotes, write one as "".',
                    )
                line.raw.append(found[1])
                position, ending = found.end(), found[2]
            number += len(_LINE_ENDING.findall(text[line.start : position]))
            yield line


class _HeaderCandidate(NamedTuple):
    """One of a file's first lines, which may be its header."""

    has_known_heading: bool
    cell_count: int
    """How many of the line's cells are not empty."""
    separator_count: int
    separator: str
    start: int

    @classmethod
    def parse(cls, line: re.Match[str], separators: str, known: set[str]) -> "_HeaderCandidate":
        """Split a line of a CSV file with each of the separators, and return the best result.

        The best has one of the `known` headings as a cell, and after that the most separators.
        """
        results = []
        for separator in separators:
            raw = re.findall(rf'(?:"[^"]*"|[^{re.escape(separator)}])+', line[0])
            cells = [cell for each in raw if (cell := _normalise_heading(each.replace('"', "")))]
            count = re.sub(r'"[^"]*"', "", line[0]).count(separator)
            has_known_heading = not known.isdisjoint(cells)
            results.append(cls(has_known_heading, len(cells), count, separator, line.start()))
        return max(results, key=lambda each: (each.has_known_heading, each.separator_count))


def _normalise_heading(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


def as_csv(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Return a new CSV file in UTF-8. Texts are escaped so that no spreadsheet runs a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (headings, *rows):
        writer.writerow([_escape_cell(value) if isinstance(value, str) else value for value in row])
    return text.getvalue().encode()


def _escape_cell(text: str) -> str:
    return escape_formula(safe(text).replace("\n", "\\n").replace("\t", "\\t"))


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula.

    Text after a `;` is escaped too, because some spreadsheets start a new cell there.
    """
    return re.sub(rf"(^|;){_FORMULA}", r"\1'", text)


def unescape_formula(cell: str) -> str:
    """Return a cell without the apostrophes that were added to keep it from being a formula."""
    return re.sub(rf"(^|;)'{_FORMULA}", r"\1", cell) if "'" in cell else cell


@lru_cache(maxsize=1024)
def parse_score(text: str) -> tuple[Fraction | None, Fraction | None]:
    """Parse a score such as "7", "7/10" or "7 of 10", and return the points and the maximum.

    The points are None if the text is not a score. The maximum is None if the text has none.
    """
    text = unescape_formula(text[:100]).translate(_MINUSES)
    points, *rest = re.split(r"(?i)\s*(?:/|\s(?:out\s+)?of\s)\s*", text, maxsplit=1)
    if not rest:
        return parse_number(points), None
    maximum = parse_number(rest[0])
    return (parse_number(points), maximum) if maximum else (None, None)


def parse_number(text: str) -> Fraction | None:
    """Parse a number that has a decimal point or a decimal comma. Return None for other text."""
    if grouped := _THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    found = _NUMBER.fullmatch(text)
    if not found:
        return None
    sign, whole, decimals, exponent = found.groups(default="")
    if not (whole or decimals):
        return None
    return Fraction(f"{sign}{whole or 0}.{decimals or 0}{exponent}")
