"""Pairs of programs side by side, with the parts that they share marked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom.similarity import tokens
from grader.classroom.similarity.features import is_head, shape
from grader.classroom.similarity.pairs import Author, Pair
from grader.course.languages import lexing
from grader.reports import page

TEMPLATES = Path(__file__).with_name("templates")
MOST_SHOWN = 200
_FEWEST_TOKENS, _MOST_STATEMENTS, _MOST_PLACES = 8, 3000, 50


class _Statement(NamedTuple):
    shape: str
    file: int
    lines: range
    size: int
    is_head: bool


class MarkedLine(NamedTuple):
    part: int
    """The number of the shared part that it is in, or 0."""
    pieces: list[lexing.Piece]


Side = list[tuple[str, list[MarkedLine]]]
"""Each file's name and lines."""


def render(pairs: Sequence[Pair], title: str, **values: object) -> str:
    template = page.environment(TEMPLATES).get_template("similar.html")
    return template.render(pairs=pairs, title=title, sides=sides, most=MOST_SHOWN, **values)


def sides(pair: Pair) -> tuple[Side, Side]:
    given = {shape(each) for source in pair.starters for each in tokens.read(source).statements}
    both = [_statements(each, given) for each in (pair.a, pair.b)]
    parts: tuple[dict[tuple[int, int], int], ...] = {}, {}
    for number, (*starts, length) in enumerate(sorted(_shared_runs(*both)), start=1):
        for statements, start, marks in zip(both, starts, parts, strict=True):
            for each in statements[start : start + length]:
                marks.update({(each.file, line): number for line in each.lines if each.size})
    return _side(pair.a, parts[0]), _side(pair.b, parts[1])


def _statements(author: Author, given: set[str]) -> list[_Statement]:
    """The author's statements. One that the starter also has gets size 0, and is never marked."""
    return [
        _Statement(
            shape(each),
            file,
            range(each[0].line, each[-1].line + 1),
            0 if shape(each) in given else len(each),
            is_head(each),
        )
        for file, source in enumerate(author.compared)
        for each in tokens.read(source).statements
    ][:_MOST_STATEMENTS]


def _shared_runs(a: list[_Statement], b: list[_Statement]) -> Iterator[tuple[int, int, int]]:
    """Where each starts in both, and its length. The longest is taken first, and none overlap."""
    places = defaultdict(list)
    for j, each in enumerate(b):
        places[each.shape].append(j)
    lengths: dict[tuple[int, int], int] = {}
    for i in reversed(range(len(a))):
        for j in places[a[i].shape][:_MOST_PLACES]:
            goes_on = (i + 1, j + 1) in lengths and not a[i + 1].is_head
            lengths[i, j] = 1 + (lengths[i + 1, j + 1] if goes_on else 0)
    taken_a, taken_b = set[int](), set[int]()
    for (i, j), length in sorted(lengths.items(), key=lambda item: (-item[1], item[0])):
        length = next((n for n in range(length) if i + n in taken_a or j + n in taken_b), length)
        if sum(each.size for each in a[i : i + length]) >= _FEWEST_TOKENS:
            taken_a.update(range(i, i + length))
            taken_b.update(range(j, j + length))
            yield i, j, length


def _side(author: Author, parts: dict[tuple[int, int], int]) -> Side:
    return [
        (
            source.name,
            [
                MarkedLine(parts.get((file, n), 0), pieces)
                for n, pieces in enumerate(lexing.coloured(source), start=1)
            ],
        )
        for file, source in enumerate(author.compared)
    ]
