"""Splits source code into tokens with Pygments, for syntax highlighting and for comparing."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from grader.course.languages import language_of
from grader.course.languages.source import Source

Piece = tuple[str, str]
"""A CSS class, and the text to show with that class."""
_CSS_CLASSES = {
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String.Doc": "remark",
    "Token.Literal": "literal",
    "Token.Comment": "remark",
    "Token.Name.Function": "defined",
    "Token.Name.Class": "defined",
}
_MAX_LINE_LENGTH = 1000
"""Longer lines are cut off. They are data, and Pygments could take minutes on them."""
_token_type_name = cache(str)


def lexed(source: Source) -> Iterator[tuple[int, str, str]]:
    """Yield each token's line number, type (such as `Token.Comment.Single`) and text."""
    text = "\n".join(each[:_MAX_LINE_LENGTH] for each in source.lines)
    lexer = _lexer(language_of(source).name)
    line = 1
    for _, token_type, token in lexer.get_tokens_unprocessed(f"{text}\n"):
        yield line, _token_type_name(token_type), token
        line += token.count("\n")


def coloured(source: Source) -> list[list[Piece]]:
    """Return the lines of a file for syntax highlighting. Each is a list of (CSS class, text)."""
    lines: list[list[Piece]] = [[]]
    for _, token_type, token in lexed(source):
        css_class = _css_class(token_type)
        for number, text in enumerate(token.split("\n")):
            if number > 0:
                lines.append([])
            line = lines[-1]
            if line and line[-1][0] == css_class:  # Join neighbours that look the same.
                text = line.pop()[1] + text
            if text:
                line.append((css_class, text))
    while lines and not lines[-1]:
        lines.pop()
    return lines


@cache
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language.lower())


@cache
def _css_class(token_type: str) -> str:
    return next((name for start, name in _CSS_CLASSES.items() if token_type.startswith(start)), "")
