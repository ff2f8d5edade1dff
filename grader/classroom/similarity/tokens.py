"""Turns a program into statements of tokens, without what a copier can easily change.

The result does not depend on the names that the student chose, comments, layout, imports or type
annotations. Pygments does the lexing, so a file does not have to compile.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import NamedTuple

from grader.course.languages import language_of
from grader.course.languages.lexing import lexed
from grader.course.languages.source import Source

NAME = "_"
"""The form of every name that the student chose."""
LONG_STRING = '"..."'
"""The form of every string literal, except a very short one."""
_MAX_SHORT_STRING = 3
_IGNORED_STATEMENTS = ("import", "from", "package", "pass", "@")
_IGNORED_WORDS = {"public", "private", "protected", "static", "final", "self", "this"}
_BEFORE_A_DECLARATION = ("def", "class", "enum", "record", "void", "]", ">")
_JAVA_PRIMITIVES = {"int", "long", "double", "float", "boolean", "char", "byte", "short"}
_CLOSING_BRACKETS = (")", "]", "}")
_DEPTH_CHANGE = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class Token(NamedTuple):
    """A word, literal or symbol of a program."""

    form: str
    """The text that is compared with other programs: `NAME`, `LONG_STRING` or the token itself.

    Until `_with_final_forms` has run, this is a category: "name", "string", "newline" or "other".
    """
    text: str
    line: int


StatementTokens = list[Token]


@dataclass
class TokenisedFile:
    """The statements of one file, and separately its comments and docstrings."""

    statements: list[StatementTokens] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def tokenise(source: Source) -> TokenisedFile:
    """Split a Python or Java file into statements of tokens. The file may have syntax errors."""
    is_python = language_of(source).has_top_level
    tokens, comments = _lex(source)
    result = TokenisedFile(comments=comments)
    declared = _declared_names(tokens)
    for statement in _split_statements(tokens, is_python):
        if statement[0].text in _IGNORED_STATEMENTS:
            continue
        if len(statement) == 1 and statement[0].form == "string":
            result.comments.append(statement[0].text)
            continue
        if is_python:
            statement = _without_annotations(statement)
        statement = list(_without_optional_punctuation(statement))
        statement = list(_with_final_forms(statement, declared, is_python))
        if statement:
            result.statements.append(statement)
    return result


def _lex(source: Source) -> tuple[list[Token], list[str]]:
    """Return a file's tokens, and the text of its comments.

    Each token's `form` is only a category so far: "name", "string", "newline" or "other".
    """
    tokens: list[Token] = []
    comments: list[str] = []
    for is_string, pieces in groupby(lexed(source), key=_is_part_of_string):
        if is_string:  # Pygments splits a string into its quotes, escapes and so on.
            lines, _, texts = zip(*pieces, strict=True)
            tokens.append(Token("string", "".join(texts), lines[0]))
            continue
        for line, kind, text in pieces:
            if kind.startswith("Token.Comment"):
                comments.append(text)
            elif kind.startswith("Token.Name"):
                is_decorator = text[0] == "@"
                tokens.append(
                    Token("other", "@", line) if is_decorator else Token("name", text, line)
                )
            elif not text.isspace() and not text.startswith("\\"):
                tokens.append(Token("other", text.strip(), line))
            elif "\n" in text and "\\" not in text:
                tokens.append(Token("newline", "", line))
    return tokens, comments


def _is_part_of_string(piece: tuple[int, str, str]) -> bool:
    _, kind, _ = piece
    return kind.startswith("Token.Literal.String")


def _split_statements(tokens: list[Token], is_python: bool) -> Iterator[StatementTokens]:
    """Yield the tokens of each statement.

    The first line of a block counts as a statement. So `if x: y` is two statements, whether it is
    written on one line or on two.
    """
    statement: StatementTokens = []
    depth = 0
    for token in tokens:
        if is_python:
            opens_block = token.text == ":" and bool(statement) and statement[0].form == "other"
            is_end = not depth and (token.form == "newline" or token.text == ";" or opens_block)
        else:
            is_end = token.text in ("{", "}", ";")
        # These words cannot be inside brackets, so the student has forgotten to close one.
        follows_unclosed_bracket = is_python and depth and token.text in ("def", "return")
        if is_end or follows_unclosed_bracket:
            if statement:
                yield statement
            statement = [] if is_end else [token]
            depth = 0
        elif token.form != "newline":
            statement.append(token)
            depth = max(depth + _DEPTH_CHANGE.get(token.text, 0), 0)
    if statement:
        yield statement


def _without_annotations(statement: StatementTokens) -> StatementTokens:
    """Remove the type annotations from a Python `def` line or an annotated assignment."""
    is_def = statement[0].text == "def"
    is_annotated_name = len(statement) > 2 and statement[1].text == ":"
    if not (is_def or is_annotated_name):
        return statement
    annotation_depth = 1 if is_def else 0
    kept: StatementTokens = []
    depth = 0
    is_in_annotation = False
    for token in statement:
        if depth == annotation_depth and token.text in (":", ",", "=", ")"):
            is_in_annotation = token.text == ":" and (is_def or len(kept) == 1)
        depth += _DEPTH_CHANGE.get(token.text, 0)
        if not is_in_annotation:
            kept.append(token)
        if is_def and not depth and token.text == ")":
            break  # Only the return type can follow.
    return kept


def _without_optional_punctuation(statement: StatementTokens) -> Iterator[Token]:
    """Yield the tokens, except trailing commas and parentheses that only group something."""
    open_parentheses_kept: list[bool] = []
    blank = Token("other", "", 0)
    for before, token, after in zip(
        [blank, *statement], statement, [*statement[1:], blank], strict=False
    ):
        if token.text == "(":
            is_call = before.form == "name" or before.text in (")", "]")
            is_kept = is_call or after.text == ")"
            open_parentheses_kept.append(is_kept)
        elif token.text == ")" and open_parentheses_kept:
            is_kept = open_parentheses_kept.pop()
        else:
            is_kept = token.text != "," or after.text not in _CLOSING_BRACKETS
        if is_kept:
            yield token


def _declared_names(tokens: list[Token]) -> set[str]:
    """Return the names of the methods, classes and attributes that the program declares.

    A method's name is returned with "(" added, to tell it from an attribute of the same name.
    """
    declared = set()
    for index, token in enumerate(tokens[2:-1], start=2):
        before = tokens[index - 1]
        is_member = before.text == "." and tokens[index - 2].text in _IGNORED_WORDS
        is_declared = before.text in _BEFORE_A_DECLARATION
        follows_type = before.form == "name" or before.text in _JAVA_PRIMITIVES
        if token.form == "name" and (is_member or is_declared or follows_type):
            is_method = tokens[index + 1].text == "(" and before.text != "class"
            declared.add(f"{token.text}(" if is_method else token.text)
    return declared


def _with_final_forms(
    statement: StatementTokens, declared: set[str], is_python: bool
) -> Iterator[Token]:
    """Yield the tokens with `form` set to the text to compare, and drop words such as `self`.

    A name becomes the placeholder `NAME`, unless it seems to come from the language or a library,
    as `len` and `.append` do. `declared` has the names that the program declares itself.
    """
    for index, token in enumerate(statement):
        before = statement[index - 1].text if index else ""
        if token.text in _IGNORED_WORDS or (token.text == "." and before in _IGNORED_WORDS):
            continue
        form = token.text
        if token.form == "string":
            content = token.text.strip("'\"")
            form = f'"{content}"' if len(content) <= _MAX_SHORT_STRING else LONG_STRING
        elif token.form == "name":
            name = token.text
            is_called = index + 1 < len(statement) and statement[index + 1].text == "("
            if is_python:
                may_be_library = before == "." or (is_called and name in _builtins())
            else:
                may_be_library = before == "." or bool(re.match("[A-Z][a-z]", name))
            is_method = is_called and not name[0].isupper()
            is_declared = (f"{name}(" if is_method else name) in declared
            form = name if may_be_library and not is_declared else NAME
        yield token._replace(form=form)


@cache
def _builtins() -> frozenset[str]:
    import builtins

    return frozenset(vars(builtins))
