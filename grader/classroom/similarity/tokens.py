"""A program as statements of tokens, without what is easily changed: names, comments, layout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from grader.course.languages.lexing import lexed
from grader.course.languages.source import Source

NAME = "_"
"""What stands for every name that the student chose."""
_LONGEST_TEXT = 3
_DROPPED = {"public", "private", "protected", "static", "final", "self", "this"}
_CLOSING = {")": -1, "]": -1, "}": -1}
_DEPTH = {"(": 1, "[": 1, "{": 1} | _CLOSING


class Token(NamedTuple):
    form: str
    """What is compared."""
    text: str
    line: int


Statement = list[Token]


@dataclass
class Reading:
    statements: list[Statement] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Comments and docstrings."""


def read(source: Source) -> Reading:
    """Text that does not compile is read as far as it goes."""
    reading, is_python = Reading(), source.language.has_top_level
    tokens = list(_tokens(source, reading.remarks))
    own = _own_names(tokens)
    for statement in _statements(tokens, is_python):
        if statement[0].text in ("import", "from", "package", "pass", "@"):
            continue
        if len(statement) == 1 and statement[0].form == "text":
            reading.remarks.append(statement[0].text)
            continue
        statement = _without_annotations(statement) if is_python else statement
        if blanked := list(_blanked(list(_without_grouping(statement)), own, is_python)):
            reading.statements.append(blanked)
    return reading


def _tokens(source: Source, remarks: list[str]) -> Iterator[Token]:
    """Here a form is only "name", "text", "end" or "other"."""
    texts: list[Token] = []
    for line, kind, text in lexed(source):
        if kind.startswith("Token.Literal.String"):
            texts.append(Token("text", text, line))
            continue
        if texts:
            yield texts[0]._replace(text="".join(each.text for each in texts))
            texts.clear()
        if kind.startswith("Token.Comment"):
            remarks.append(text)
        elif kind.startswith("Token.Name"):
            yield Token(
                "name" if text[0] != "@" else "other", text if text[0] != "@" else "@", line
            )
        elif not text.isspace() and not text.startswith("\\"):
            yield Token("other", text.strip(), line)
        elif "\n" in text and "\\" not in text:
            yield Token("end", "", line)
    if texts:
        yield texts[0]._replace(text="".join(each.text for each in texts))


def _statements(tokens: list[Token], is_python: bool) -> Iterator[Statement]:
    """The head of a block is one too, so `if x: y` is two, on one line or on two."""
    statement: Statement = []
    depth = 0
    for token in tokens:
        if is_python:
            is_head = token.text == ":" and bool(statement) and statement[0].form == "other"
            is_end = not depth and (token.form == "end" or token.text == ";" or is_head)
        else:
            is_end = token.text in ("{", "}", ";")
        if is_end or (depth and token.text in ("def", "return") and is_python):
            yield from filter(None, [statement])
            statement, depth = [] if is_end else [token], 0
        elif token.form != "end":
            statement.append(token)
            depth = max(depth + _DEPTH.get(token.text, 0), 0)
    yield from filter(None, [statement])


def _without_annotations(statement: Statement) -> Statement:
    is_head = statement[0].text == "def"
    if not (is_head or (len(statement) > 2 and statement[1].text == ":")):
        return statement
    kept, depth, is_skipping = list[Token](), 0, False
    for token in statement:
        if depth == is_head and token.text in (":", ",", "=", ")"):
            is_skipping = token.text == ":" and (is_head or len(kept) == 1)
        depth += _DEPTH.get(token.text, 0)
        kept += [token] * (not is_skipping)
        if is_head and not depth and token.text == ")":
            break
    return kept


def _without_grouping(statement: Statement) -> Iterator[Token]:
    """Round brackets that make no call, and a comma before a closing bracket, are layout."""
    are_kept: list[bool] = []
    blank = Token("other", "", 0)
    for before, token, after in zip(
        [blank, *statement], statement, [*statement[1:], blank], strict=False
    ):
        if token.text == "(":
            is_call = before.form == "name" or before.text in (")", "]")
            are_kept.append(is_call or after.text == ")")
            yield from [token] * are_kept[-1]
        elif token.text == ")" and are_kept:
            yield from [token] * are_kept.pop()
        elif token.text != "," or after.text not in _CLOSING:
            yield token


def _own_names(tokens: list[Token]) -> set[str]:
    """The methods, classes and attributes that the program itself has named."""
    own = set()
    for number, token in enumerate(tokens[2:-1], start=2):
        before, is_called = tokens[number - 1].text, tokens[number + 1].text == "("
        is_member = before == "." and tokens[number - 2].text in _DROPPED
        is_declared = before in ("def", "class", "enum", "record", "void", "]", ">")
        is_typed = tokens[number - 1].form == "name" or before in _JAVA_TYPES
        if token.form == "name" and (is_member or is_declared or is_typed):
            own.add(token.text + "(" * (is_called and before != "class"))
    return own


_JAVA_TYPES = {"int", "long", "double", "float", "boolean", "char", "byte", "short"}


def _blanked(statement: Statement, own: set[str], is_python: bool) -> Iterator[Token]:
    for number, token in enumerate(statement):
        before = statement[number - 1].text if number else ""
        if token.text in _DROPPED or (token.text == "." and before in _DROPPED):
            continue
        form = token.text
        if token.form == "text":
            bare = token.text.strip("'\"")
            form = f'"{bare}"' if len(bare) <= _LONGEST_TEXT else '"..."'
        elif token.form == "name":
            is_called = statement[number + 1 : number + 2] and statement[number + 1].text == "("
            if is_python:
                is_known = before == "." or (is_called and token.text in _builtins())
            else:
                is_known = before == "." or bool(re.match("[A-Z][a-z]", token.text))
            is_own = (
                token.text in own
                if form[0].isupper()
                else token.text + "(" * bool(is_called) in own
            )
            form = token.text if is_known and not is_own else NAME
        yield token._replace(form=form)


@cache
def _builtins() -> frozenset[str]:
    import builtins

    return frozenset(vars(builtins))
