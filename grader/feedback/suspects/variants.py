"""A program as chunks of text, one for each top-level statement, and edited versions of it."""

import ast
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from grader.course.languages.python.parsing import parse_or_empty
from grader.feedback.suspects.editable_file import Function, Splice, spliced

Changes = tuple[tuple[int, str], ...]
"""The chunks that have another text, by their numbers."""


class Chunk(NamedTuple):
    file: str
    line: int
    text: str
    is_needed: bool
    """False for a statement that only shows the program off, such as `print(f(3))`."""


@dataclass(frozen=True)
class Version:
    chunks: tuple[Chunk, ...]
    changes: Changes = ()

    @classmethod
    def of(cls, texts: Mapping[str, str]) -> "Version":
        return cls(tuple(chunk for file, text in texts.items() for chunk in _chunks(file, text)))

    @cached_property
    def _pieces(self) -> dict[str, dict[int, str]]:
        pieces: dict[str, dict[int, str]] = {}
        for number, chunk in enumerate(self.chunks):
            pieces.setdefault(chunk.file, {})[number] = chunk.text
        for number, text in self.changes:
            pieces[self.chunks[number].file][number] = text
        return pieces

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        sizes = {file: [*map(len, each.values())] for file, each in self._pieces.items()}
        return {file: [0, *accumulate(each[:-1])] for file, each in sizes.items()}

    @cached_property
    def texts(self) -> dict[str, str]:
        return {file: "".join(pieces.values()) for file, pieces in self._pieces.items()}

    @property
    def is_python(self) -> bool:
        return all(parse_or_empty(text).body for _, text in self.changes if text.strip())

    def edited(self, file: str, splices: tuple[Splice, ...]) -> "Version":
        pieces, starts, changes = self._pieces[file], self._starts[file], dict(self.changes)
        for splice in sorted(splices, reverse=True):
            place = bisect_right(starts, splice[0]) - 1
            number = next(iter(pieces)) + place
            changes[number] = spliced(changes.get(number, pieces[number]), (splice,), starts[place])
        return Version(self.chunks, tuple(sorted(changes.items())))


def _chunks(file: str, text: str) -> Iterator[Chunk]:
    groups: dict[int, list[ast.stmt]] = {}
    start = end = 0
    for statement in parse_or_empty(text).body:
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        start = start if first <= end else first if groups else 1
        groups.setdefault(start, []).append(statement)
        end = statement.end_lineno or first
    lines = [f"{line}\n" for line in text.split("\n")]
    lines[-1] = lines[-1][:-1]
    for line, following in pairwise([*(groups or [1]), len(lines) + 1]):
        is_needed = not all(map(_is_for_show, groups.get(line, ())))
        yield Chunk(file, line, "".join(lines[line - 1 : following - 1]), is_needed)


def _is_for_show(statement: ast.stmt) -> bool:
    if isinstance(statement, (Function, ast.ClassDef, ast.Try)):
        return False
    names = {getattr(node, "id", type(node).__name__) for node in ast.walk(statement)}
    stores = any(isinstance(getattr(n, "ctx", None), ast.Store) for n in ast.walk(statement))
    return bool(names & {"input", "Assert"}) or ("print" in names and not stores)
