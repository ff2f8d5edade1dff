"""What two programs are compared by."""

import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.classroom.similarity import tokens
from grader.classroom.similarity.tokens import NAME, Reading, Statement
from grader.course.languages.source import Source

_RUNS = 3, 4
_MOST_REPEATS = 3
_TOKENS_A_MARK = 2


class Features(NamedTuple):
    structure: frozenset[int]
    """No new name, comment, layout or order of functions changes these."""
    surface: frozenset[str]
    """Names, comments and longer texts. Sharing them counts, and lacking them does not."""
    functions: frozenset[int]
    """Hashes of whole functions, more of them for a longer one. They count only as evidence."""


def of(sources: Sequence[Source]) -> Features:
    readings = list(map(tokens.read, sources))
    structure = Counter(feature for each in readings for feature in _structure(each))
    numbered = (
        f"{feature} {number}"
        for feature, count in structure.items()
        for number in range(min(count, _MOST_REPEATS))
    )
    surface = frozenset(sys.intern(text) for each in readings for text in _surface(each))
    return Features(
        _hashed(numbered), surface, _hashed(w for e in readings for w in _whole_functions(e))
    )


def shape(statement: Statement) -> str:
    return " ".join(token.form for token in statement)


def _hashed(features: Iterable[str]) -> frozenset[int]:
    return frozenset(zlib.crc32(each.encode(errors="replace")) for each in features)


def _structure(reading: Reading) -> Iterator[str]:
    last_use: dict[str, str] = {}
    before = ""
    for statement in reading.statements:
        forms = ["^", *(token.form for token in statement), "$"]
        if is_head(statement):
            last_use, before = {}, ""
        for run in _RUNS:
            yield from (" ".join(forms[n : n + run]) for n in range(len(forms) - run + 1))
        whole = shape(statement)
        yield f"{before}\n{whole}"
        before = whole
        for n, token in enumerate(statement):
            if token.form == NAME:  # Where a variable is used next says which one it is.
                use = " ".join(forms[n : n + 3])
                if token.text in last_use:
                    yield f"{last_use[token.text]}\t{use}"
                last_use[token.text] = use


def _whole_functions(reading: Reading) -> Iterator[str]:
    """A function is taken to end where the next one starts."""
    functions: list[list[Statement]] = [[]]
    for statement in reading.statements:
        functions += [[]] * is_head(statement)
        functions[-1].append(statement)
    for statements in functions:
        key = zlib.crc32("\n".join(map(shape, statements)).encode(errors="replace"))
        yield from (f"{key} {n}" for n in range(sum(map(len, statements)) // _TOKENS_A_MARK))


def is_head(statement: Statement) -> bool:
    """Whether it starts a function, a method or a class."""
    forms = [token.form for token in statement]
    if "def" in forms[:2] or "class" in forms[:2]:
        return True
    start = forms.index("(") if "(" in forms else 0
    is_named = start > 1 and forms[start - 1] == NAME and forms[start - 2] not in _BEFORE_A_CALL
    return is_named and bool(re.fullmatch(r"\w+|[]>]", forms[start - 2])) and "=" not in forms


_BEFORE_A_CALL = {"return", "new", "else", "if", "elif", "while", "not", "in", "and", "or", "yield"}


def _surface(reading: Reading) -> Iterator[str]:
    for statement in reading.statements:
        for token in statement:
            if token.form == NAME:
                yield token.text
            elif token.form == '"..."':
                yield token.text.strip("'\"")
    for remark in reading.remarks:
        yield from map(" ".join, pairwise(re.findall(r"\w+", remark.casefold())))
