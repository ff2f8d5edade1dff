"""CSV files as spreadsheets and LMSs save them, in any usual encoding and separator.

The `csv` module forgets how a file was written. This keeps every cell as it was typed, so
that a copy can differ from the original in chosen cells and in no other byte.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, NoReturn

from grader.course.submissions import kinds
from grader.decoding import encoding_of
from grader.errors import UsageError

MAX_BYTES = 50 * 2**20
_SEPARATORS = ",;\t"
_QUOTED = r' *"[^"]*(?:""[^"]*)*" *'
_NUMBER = re.compile(r"([-+]?)(\d{0,12})(?:[.,](\d{0,20}))?([eE][-+]?\d\d?)?", re.ASCII)
_WHOLE_NUMBER = re.compile(r"(#?\d+)[.,]0+")
_MOST_TITLE_LINES = 10
_FORMULA = r'(?=[\s"]*[-=+@＝＋－＠])'
_MINUSES = str.maketrans("−–", "--")
_THOUSANDS = re.compile(r"\d{1,3}(?:([., \xa0\u202f'])\d{3})(?:\1\d{3})*(?!\1)[.,]\d+")


@dataclass(frozen=True, eq=False)
class Line:
    """A row. Indexing gives a cell's text without quotes or padding, and "" past the end."""

    number: int
    start: int
    raw: list[str]

    def __getitem__(self, column: int | None) -> str:
        cell = self.raw[column].strip() if column is not None and column < len(self.raw) else ""
        return cell[1:-1].replace('""', '"').strip() if _is_quoted(cell) else cell

    def id(self, column: int | None) -> str:
        """A cell that holds an id. A spreadsheet may have saved 4101 as 4101.0."""
        cell = self[column]
        return found[1] if (found := _WHOLE_NUMBER.fullmatch(cell)) else cell

    @cached_property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]


Changes = Mapping[Line, Mapping[int, str]]
"""New texts for some cells, by their line and column."""


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


class Table:
    def __init__(self, path: Path, data: bytes | None = None, headings: Sequence[str] = ()) -> None:
        """`data` stands in for the file's contents. `headings` are some that it may have."""
        self.path = path
        self.data = data = self._bytes() if data is None else data
        self._encoding = encoding_of(data), "surrogateescape"
        try:
            self._text = data.decode(*self._encoding)
        except UnicodeError:
            self.fail(None, "the file is cut short or damaged. Download or save it again.")
        if kinds.is_binary(self._text):
            self.fail(None, "this is not a text file. Save it as CSV.")
        self._mark = "\ufeff" if self._text.startswith("\ufeff") else ""
        self.separator, start, self._has_title = self._find_header(headings)
        lines = [line for line in self._lines(start) if any(line.cells)]
        self.header = lines[0] if lines else Line(1, 0, [])
        self.lines = lines[1:]
        """Those below the header that are not empty."""
        for line in self.lines:
            if any(line.cells[len(self.header.raw) :]):
                self.fail(
                    line,
                    f"this row has {len(line.raw)} cells, and the header has "
                    f'{len(self.header.raw)}. Put a cell that holds "{self.separator}" in quotes.',
                )

    def fail(self, line: Line | int | None, message: str) -> NoReturn:
        number = line.number if isinstance(line, Line) else line
        raise UsageError(f"{self.path}{f':{number}' if number else ''}: {message}")

    def column(self, *names: str) -> int | None:
        """Where the first of these headings is, whatever its case and spacing."""
        headings = [_plain(heading) for heading in self.header.cells]
        return next((headings.index(_plain(n)) for n in names if _plain(n) in headings), None)

    def changed(self, changes: Changes) -> bytes:
        """The file's bytes with the given cells replaced, and without any title above the header.

        No LMS imports a file that has a title.
        """
        pieces, done = ([self._mark], self.header.start) if self._has_title else ([], 0)
        for line in sorted(changes, key=lambda line: line.start):
            raw = self._raw(line, changes[line])
            pieces += [self._text[done : line.start], self.separator.join(raw)]
            done = line.start + len(self.separator.join(line.raw))
        return "".join([*pieces, self._text[done:]]).encode(*self._encoding)

    def part(self, lines: list[Line], columns: list[int], changes: Changes) -> bytes:
        """Likewise, with the header and only these rows and columns."""
        ending = "\r\n" if "\r\n" in self._text else "\n"
        rows = (self._raw(line, changes.get(line, {})) for line in (self.header, *lines))
        texts = (self.separator.join("".join(raw[n : n + 1]) for n in columns) for raw in rows)
        return (self._mark + "".join(text + ending for text in texts)).encode(*self._encoding)

    def with_row(self, line: Line | None, cells: Mapping[int, str] | None) -> bytes:
        """The file with one row changed: without `line` it is added, without `cells` removed."""
        text, ending = self._text.rstrip("\x1a\0"), "\r\n" if "\r\n" in self._text else "\n"
        if line is None:
            if not text.endswith(("\n", "\r")):
                text += ending
            line = Line(0, len(text), [""])
            text += ending
        end = line.start + len(self.separator.join(line.raw))
        new = self.separator.join(self._raw(line, cells)) if cells else ""
        rest = text[end:] if cells else re.sub(r"^(\r\n?|\n)", "", text[end:])
        text = text[: line.start] + new + rest
        if new.isascii() or (
            self._encoding[0].lower().startswith("utf") and not self.data.isascii()
        ):
            return text.encode(*self._encoding)
        # The old encoding may lack a letter, and only with this mark does Excel read UTF-8.
        return text.lstrip("\ufeff").encode("utf-8-sig", "surrogateescape")

    def _raw(self, line: Line, changes: Mapping[int, str]) -> list[str]:
        raw = line.raw + [""] * (max(changes, default=0) + 1 - len(line.raw))
        for column, text in changes.items():
            needs_quotes = _is_quoted(raw[column].strip()) or {*text} & {self.separator, *'"\r\n'}
            raw[column] = '"{}"'.format(text.replace('"', '""')) if needs_quotes else text
        return raw

    def _bytes(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            self.fail(None, "this file does not exist. Check the name, and the current folder.")
        except OSError as error:
            self.fail(None, f"this cannot be read ({error.strerror}). Give a CSV file.")
        if kinds.is_zip(data) or data.startswith(b"\xd0\xcf\x11\xe0"):
            self.fail(None, "this is a workbook or a zip, not a CSV file. Save it as CSV.")
        if kind := kinds.foreign_kind(data[:300]):
            self.fail(None, f"this is {kind}, not a CSV file. Download or save it as CSV.")
        if len(data) > MAX_BYTES:
            self.fail(None, "the file is over 50 MB. Export only the columns that you need.")
        return data

    def _find_header(self, headings: Sequence[str]) -> tuple[str, int, bool]:
        """The separator, where the header starts, and whether a title stands above it."""
        start, separators = len(self._text) - len(self._text.lstrip("\ufeff")), _SEPARATORS
        if declared := re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])').match(self._text, start):
            start, separators = declared.end(), declared[1]
        known = set(map(_plain, headings))
        lines = re.compile(r"[^\r\n]+").finditer(self._text, start, start + 100_000)
        filled = (line for line in lines if line[0].strip(f'{separators}" '))
        tops = [
            _Candidate.of(line, separators, known) for line in islice(filled, _MOST_TITLE_LINES)
        ]
        if not tops:
            return separators[0], start, False
        wide = [each for each in tops if each.cells > 1]
        # A title has one cell, or none of the expected headings.
        header = next((each for each in (*wide, *tops) if each.is_known), (wide or tops)[0])
        return header.separator, header.start, header is not tops[0]

    def _lines(self, position: int) -> Iterator[Line]:
        text, separator = self._text.rstrip("\x1a\0"), re.escape(self.separator)
        cell = re.compile(rf'({_QUOTED}|(?! *")[^{separator}\r\n]*)({separator}|\r\n?|\n|\Z)')
        number = 1 + len(re.findall(r"\r\n?|\n", text[:position]))
        while position < len(text):
            line, ending = Line(number, position, []), self.separator
            while ending == self.separator:
                if not (found := cell.match(text, position)):
                    self.fail(
                        number,
                        "a quotation mark is not closed, or has text after it. "
                        'Inside quotes, write one as "".',
                    )
                line.raw.append(found[1])
                position, ending = found.end(), found[2]
            number += len(re.findall(r"\r\n?|\n", text[line.start : position]))
            yield line


class _Candidate(NamedTuple):
    """One of a file's first lines, which may be its header."""

    is_known: bool
    """Whether it has a heading that is expected."""
    cells: int
    """How many of its cells are not empty."""
    separators: int
    separator: str
    start: int

    @classmethod
    def of(cls, line: re.Match[str], separators: str, known: set[str]) -> "_Candidate":
        """The line as read with the separator that suits it best."""
        readings = []
        for separator in separators:
            raw = re.findall(rf'(?:"[^"]*"|[^{re.escape(separator)}])+', line[0])
            cells = [cell for each in raw if (cell := _plain(each.replace('"', "")))]
            count = re.sub(r'"[^"]*"', "", line[0]).count(separator)
            is_known = not known.isdisjoint(cells)
            readings.append(cls(is_known, len(cells), count, separator, line.start()))
        return max(readings, key=lambda each: (each.is_known, each.separators))


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


def inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell. Some also split cells at `;`."""
    return re.sub(rf"(^|;){_FORMULA}", r"\1'", text)


def as_written(cell: str) -> str:
    """A cell without the apostrophes that `inert` has added."""
    return re.sub(rf"(^|;)'{_FORMULA}", r"\1", cell) if "'" in cell else cell


def parse_score(text: str) -> tuple[Fraction | None, Fraction | None]:
    """The points in "7", "7/10" or "7 of 10", and the maximum if it is stated."""
    text = as_written(text[:100]).translate(_MINUSES)
    own, *rest = re.split(r"(?i)\s*(?:/|\s(?:out\s+)?of\s)\s*", text, maxsplit=1)
    score, out_of = parse_number(own), parse_number(rest[0]) if rest else None
    return (None, None) if rest and not out_of else (score, out_of)


def parse_number(text: str) -> Fraction | None:
    """With either decimal mark."""
    if grouped := _THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    found = _NUMBER.fullmatch(text)
    if not found or not (found[2] or found[3]):
        return None
    return Fraction(f"{found[1]}{found[2] or 0}.{found[3] or 0}{found[4] or ''}")
