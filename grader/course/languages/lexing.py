"""A file as pieces of text, each of a kind: for colouring it, and for comparing it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from grader.course.languages.source import Source

Piece = tuple[str, str]
"""A class of the pages' style sheet, and a text."""
_CLASSES = {
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String.Doc": "remark",
    "Token.Literal": "literal",
    "Token.Comment": "remark",
    "Token.Name.Function": "defined",
    "Token.Name.Class": "defined",
}
_LONGEST_LINE = 1000
"""Past this a line is data, and Pygments could take minutes on it."""
_name_of = cache(str)


def lexed(source: Source) -> Iterator[tuple[int, str, str]]:
    """Each piece, with its line and its kind, such as `Token.Comment.Single`."""
    text, line = "\n".join(each[:_LONGEST_LINE] for each in source.lines), 1
    for _, kind, piece in _lexer(source.language.name).get_tokens_unprocessed(f"{text}\n"):
        yield line, _name_of(kind), piece
        line += piece.count("\n")


def coloured(source: Source) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    for _, kind, text in lexed(source):
        for number, part in enumerate(text.split("\n")):
            lines += [[]] if number else []
            if lines[-1] and lines[-1][-1][0] == _class_of(kind):
                part = lines[-1].pop()[1] + part
            lines[-1] += [(_class_of(kind), part)] * bool(part)
    while lines and not lines[-1]:
        lines.pop()
    return lines


@cache
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language.lower())


@cache
def _class_of(kind: str) -> str:
    return next((name for start, name in _CLASSES.items() if kind.startswith(start)), "")
