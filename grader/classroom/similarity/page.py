"""Renders pairs of programs side by side, and highlights the parts that they share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom.similarity.features import shape, starts_definition
from grader.classroom.similarity.pairs import Author, Pair
from grader.classroom.similarity.tokens import tokenise
from grader.course.languages import lexing
from grader.reports import page

_TEMPLATES = Path(__file__).with_name("templates")
_MAX_PAIRS_SHOWN = 200
_MIN_PART_TOKENS = 8
"""A shared part with fewer tokens than this is not highlighted."""
_MAX_STATEMENTS = 3000
_MAX_OCCURRENCES = 50
"""How many occurrences of one statement in the other program are tried."""

_PartNumbers = dict[tuple[int, int], int]
"""The number of the shared part that a line is in, by the file's index and the line's number."""


class _LocatedStatement(NamedTuple):
    """A statement of a program, and where it is."""

    shape: str
    file_index: int
    lines: range
    size: int
    """How many tokens the statement has, or 0 if the starter has the same statement."""
    starts_definition: bool


class _SharedPart(NamedTuple):
    """A run of statements that two programs share. The starts are indexes of statements."""

    start_a: int
    start_b: int
    length: int


class HighlightedLine(NamedTuple):
    """One line of code as the page shows it."""

    part: int
    """The number of the shared part that the line is in, or 0 if it is in none."""
    pieces: list[lexing.Piece]


HighlightedProgram = list[tuple[str, list[HighlightedLine]]]
"""The name and the lines of each file of one program."""


def render(pairs: Sequence[Pair], title: str, **values: object) -> str:
    """Return an HTML page that shows each pair of similar programs side by side.

    Other keyword arguments are passed on to the template.
    """
    template = page.environment(_TEMPLATES).get_template("similar.html")
    return template.render(
        pairs=pairs, title=title, sides=sides, max_shown=_MAX_PAIRS_SHOWN, **values
    )


def sides(pair: Pair) -> tuple[HighlightedProgram, HighlightedProgram]:
    """Return the lines of both programs of a pair, for showing side by side.

    Each run of statements that they share gets a number, which its lines have in both programs.
    """
    starter_shapes = {
        shape(statement) for source in pair.starters for statement in tokenise(source).statements
    }
    a = _locate_statements(pair.a, starter_shapes)
    b = _locate_statements(pair.b, starter_shapes)
    numbers_a: _PartNumbers = {}
    numbers_b: _PartNumbers = {}
    for number, (start_a, start_b, length) in enumerate(sorted(_shared_parts(a, b)), start=1):
        numbers_a |= _number_lines(a[start_a : start_a + length], number)
        numbers_b |= _number_lines(b[start_b : start_b + length], number)
    return _highlight(pair.a, numbers_a), _highlight(pair.b, numbers_b)


def _locate_statements(author: Author, starter_shapes: set[str]) -> list[_LocatedStatement]:
    """Return the statements of a program with their files and lines, up to `_MAX_STATEMENTS`.

    `starter_shapes` has the starter's statements, without names. A statement among them gets the
    size 0.
    """
    located = [
        _LocatedStatement(
            shape(statement),
            file_index,
            lines=range(statement[0].line, statement[-1].line + 1),
            size=0 if shape(statement) in starter_shapes else len(statement),
            starts_definition=starts_definition(statement),
        )
        for file_index, source in enumerate(author.compared)
        for statement in tokenise(source).statements
    ]
    return located[:_MAX_STATEMENTS]


def _shared_parts(a: list[_LocatedStatement], b: list[_LocatedStatement]) -> Iterator[_SharedPart]:
    """Yield the runs of statements that two programs share, the longest first.

    The runs do not overlap, and no run continues into the next function.
    """
    indexes_in_b = defaultdict(list)
    for j, statement in enumerate(b):
        indexes_in_b[statement.shape].append(j)
    lengths: dict[tuple[int, int], int] = {}  # Of the run that starts at a[i] and b[j].
    for i in reversed(range(len(a))):
        for j in indexes_in_b[a[i].shape][:_MAX_OCCURRENCES]:
            continues = (i + 1, j + 1) in lengths and not a[i + 1].starts_definition
            lengths[i, j] = 1 + (lengths[i + 1, j + 1] if continues else 0)
    taken_a: set[int] = set()
    taken_b: set[int] = set()
    for (i, j), length in sorted(lengths.items(), key=lambda item: (-item[1], item[0])):
        # End the run at the first statement that is already in a longer one.
        length = next((n for n in range(length) if i + n in taken_a or j + n in taken_b), length)
        if sum(each.size for each in a[i : i + length]) >= _MIN_PART_TOKENS:
            taken_a.update(range(i, i + length))
            taken_b.update(range(j, j + length))
            yield _SharedPart(i, j, length)


def _number_lines(statements: list[_LocatedStatement], number: int) -> _PartNumbers:
    """Map the file index and line of each of these statements to `number`.

    The number identifies a run of code that two programs share. Statements that the starter also
    has are left out.
    """
    return {
        (statement.file_index, line): number
        for statement in statements
        if statement.size
        for line in statement.lines
    }


def _highlight(author: Author, numbers: _PartNumbers) -> HighlightedProgram:
    program = []
    for file_index, source in enumerate(author.compared):
        lines = [
            HighlightedLine(numbers.get((file_index, line), 0), pieces)
            for line, pieces in enumerate(lexing.coloured(source), start=1)
        ]
        program.append((source.name, lines))
    return program
