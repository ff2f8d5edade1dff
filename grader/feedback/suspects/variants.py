"""Represents the student's program, and edited variants of it, as chunks of text.

Each top-level statement is one chunk. A variant lists only the chunks that it changes, so only
those are sent to the host and compiled again.
"""

import ast
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from grader.course.languages.python.parsing import parse_or_empty
from grader.feedback.suspects.editable_file import Replacement
from grader.feedback.suspects.nodes import FunctionNode

ChangedChunks = tuple[tuple[int, str], ...]
"""The number and the new text of each chunk that a variant changes, sorted by number."""


class Chunk(NamedTuple):
    """The lines of one top-level statement in a student's file, or of several that share a line."""

    file: str
    line: int
    text: str
    is_needed: bool
    """False for a statement that only demonstrates the program, such as `print(f(3))`."""


@dataclass(frozen=True)
class ProgramVariant:
    """A student's program with zero or more of its top-level statements (chunks) edited."""

    chunks: tuple[Chunk, ...]
    """The chunks of all the original files."""
    changes: ChangedChunks = ()

    @classmethod
    def from_texts(cls, texts: Mapping[str, str]) -> "ProgramVariant":
        """Return the unchanged program, given the text of each file by the file's name."""
        chunks: list[Chunk] = []
        for file, text in texts.items():
            chunks += _split_into_chunks(file, text)
        return cls(tuple(chunks))

    @property
    def key(self) -> int:
        """A hash of the changes. It is the same in every judge, and far smaller to send."""
        return hash(self.changes)

    @cached_property
    def _chunk_texts(self) -> dict[str, dict[int, str]]:
        """The current text of each top-level statement, by file and then by index in `chunks`."""
        texts: dict[str, dict[int, str]] = {}
        for number, chunk in enumerate(self.chunks):
            texts.setdefault(chunk.file, {})[number] = chunk.text
        for number, text in self.changes:
            texts[self.chunks[number].file][number] = text
        return texts

    @cached_property
    def _chunk_starts(self) -> dict[str, list[int]]:
        """The offsets at which the top-level statements start in each file's current text."""
        starts = {}
        for file, texts in self._chunk_texts.items():
            lengths = [len(text) for text in texts.values()]
            starts[file] = [0, *accumulate(lengths[:-1])]
        return starts

    @cached_property
    def texts(self) -> dict[str, str]:
        """The whole current text of each file, by the file's name."""
        return {file: "".join(texts.values()) for file, texts in self._chunk_texts.items()}

    @property
    def has_valid_syntax(self) -> bool:
        return all(parse_or_empty(text).body for _, text in self.changes if text.strip())

    def edited(self, file: str, replacements: tuple[Replacement, ...]) -> "ProgramVariant":
        """Return a copy of the program with these replacements made in one file's current text."""
        texts, starts = self._chunk_texts[file], self._chunk_starts[file]
        first_number = next(iter(texts))
        changes = dict(self.changes)
        # Work from the end of the file, so that the remaining offsets stay valid.
        for start, end, new in sorted(replacements, reverse=True):
            index = bisect_right(starts, start) - 1
            number, offset = first_number + index, starts[index]
            text = changes.get(number, texts[number])
            changes[number] = text[: start - offset] + new + text[end - offset :]
        return ProgramVariant(self.chunks, tuple(sorted(changes.items())))


def _split_into_chunks(file: str, text: str) -> Iterator[Chunk]:
    """Yield a file's text in pieces, one for each top-level statement.

    Statements that share a line are one piece. The pieces add up to the whole file, including its
    comments.
    """
    statements_by_first_line: dict[int, list[ast.stmt]] = {}
    chunk_line, previous_end = 1, 0
    for statement in parse_or_empty(text).body:
        decorators = getattr(statement, "decorator_list", ())
        first_line = min(each.lineno for each in (statement, *decorators))
        if statements_by_first_line and first_line > previous_end:
            chunk_line = first_line
        statements_by_first_line.setdefault(chunk_line, []).append(statement)
        previous_end = statement.end_lineno or first_line

    lines = [f"{line}\n" for line in text.split("\n")]
    lines[-1] = lines[-1].removesuffix("\n")
    first_lines = list(statements_by_first_line) or [1]
    for line, next_line in pairwise([*first_lines, len(lines) + 1]):
        is_needed = not all(map(_is_demonstration, statements_by_first_line.get(line, ())))
        yield Chunk(file, line, "".join(lines[line - 1 : next_line - 1]), is_needed)


def _is_demonstration(statement: ast.stmt) -> bool:
    """Return whether a top-level statement reads input, asserts, or prints without assigning."""
    if isinstance(statement, (FunctionNode, ast.ClassDef, ast.Try)):
        return False
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    asserts = any(isinstance(node, ast.Assert) for node in nodes)
    assigns = any(isinstance(getattr(node, "ctx", None), ast.Store) for node in nodes)
    return asserts or "input" in names or ("print" in names and not assigns)
