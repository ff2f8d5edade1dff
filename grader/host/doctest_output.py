"""Tells a student's debug prints from the output that a doctest asks for, and advises on NumPy.

A doctest mixes two kinds of output. The doctest itself shows values, and the student's code may
print. The examples of exercise.yaml, text files of doctests, and the search for a suspect line all
use this module, so they agree on which output counts.
"""

import os
import re
import sys
from collections.abc import Callable, Collection
from types import CodeType, FrameType
from typing import Any, NamedTuple

_MAX_LENGTH = 2**18
"""The most characters of a statement's output that are kept."""
_NUMPY_SCALAR = (
    r"""\bnp\.(?:(True|False)_|str_\(('[^']*'|"[^"]*")\)|complex\d+(\([^()]*\))"""
    r"|(?:u?int|float)\d+\(([^()]*)\))"
)
_NUMPY_ARRAY = r"(?s)\barray\((\[[^()]*\])(?:,\s+dtype=[^()]*)?\)"
NUMPY_ADVICE = {
    "is-numpy": "The value is right, but it is one of NumPy's, which is shown in another way. "
    "Return a plain Python value: use float(), int() or bool(), or .tolist() for an array.",
    "is-plain": "The value is right, but the doctest shows one of NumPy's, and yours is a plain "
    "Python value. Return the NumPy value without converting it.",
}
"""The advice for each answer of `numpy_difference`."""

IsMatch = Callable[[str, str], bool]
"""A function that returns whether doctest takes the second text for the first, which it wants."""


class Shown(NamedTuple):
    """The output of one statement of a doctest, without what the student's code printed."""

    text: str
    printers: list[str]
    """The file and line of each of the student's functions that printed, or called one that did."""


class OutputRecorder:
    """Watches a stream inside a `with` block, and notes whose code writes to it."""

    def __init__(self, stream: Any, student_files: Collection[str]) -> None:
        self._stream = stream
        self._student_files = student_files
        self._folder = os.path.join(os.getcwd(), "")
        self._pieces: list[str] = []
        self._length = 0
        self._printers: set[CodeType] = set()
        self._noted: set[CodeType] = set()
        """The functions whose callers have been noted. Once is enough, and keeps printing fast."""

    def __enter__(self) -> "OutputRecorder":
        write = self._stream.write

        def record_and_write(text: str) -> Any:
            count = write(text)
            self._record(text, sys._getframe(1))
            return count

        self._attributes = getattr(self._stream, "__dict__", {})
        self._attributes["write"] = record_and_write
        return self

    def __exit__(self, *exception: object) -> None:
        self._attributes.pop("write", None)

    def take(self) -> Shown:
        """Return what has been recorded since the last call."""
        names = {f"{each.co_filename}:{each.co_firstlineno}" for each in self._printers}
        shown = Shown("".join(self._pieces)[:_MAX_LENGTH], sorted(names))
        self._pieces, self._length, self._printers, self._noted = [], 0, set(), set()
        return shown

    def _record(self, text: str, frame: FrameType | None) -> None:
        """Record one write. A library's write belongs to the code that called the library."""
        while frame and not self._is_from_exercise(frame.f_code.co_filename):
            frame = frame.f_back
        if frame and frame.f_code.co_filename in self._student_files:
            if frame.f_code not in self._noted:
                self._noted.add(frame.f_code)
                self._note_printers(frame)
        elif self._length < _MAX_LENGTH:
            self._pieces.append(text)
            self._length += len(text)

    def _is_from_exercise(self, path: str) -> bool:
        """Return whether code is the student's, a doctest's, or that of a provided module."""
        return path in self._student_files or path.startswith(("<doctest", self._folder))

    def _note_printers(self, frame: FrameType | None) -> None:
        while frame:
            if frame.f_code.co_filename in self._student_files:
                self._printers.add(frame.f_code)
            frame = frame.f_back


class PrintingJobs:
    """Finds the student's functions that a doctest needs the prints of.

    Printing is the job of such a function, so nothing that it prints is taken for a debug print.
    """

    def __init__(self) -> None:
        self._functions: set[str] = set()

    def accepts(self, is_match: IsMatch, wanted: str, printed: str, shown: Shown) -> bool:
        """Return whether a statement's output is right, with or without the student's prints.

        `printed` is all of the output. The answer may change to false after a later statement, so
        ask again once all of them have run.
        """
        if is_match(wanted, shown.text):
            return is_match(wanted, printed) or self._functions.isdisjoint(shown.printers)
        is_right = is_match(wanted, printed)
        has_a_wanted_line = not set(wanted.splitlines()).isdisjoint(printed.splitlines())
        if is_right or (has_a_wanted_line and not shown.text):
            self._functions.update(shown.printers)
        return is_right


def numpy_difference(is_match: IsMatch, wanted: str, got: str) -> str:
    """Return a key of `NUMPY_ADVICE` if only NumPy's types make two outputs differ, or else ""."""
    if is_match(wanted, got):
        return ""
    if is_match(wanted, _without_numpy(got)):
        return "is-numpy"
    return "is-plain" if is_match(_without_numpy(wanted), got) else ""


def _without_numpy(text: str) -> str:
    """Return output with each NumPy scalar and array written as a plain Python value."""

    def as_list(array: re.Match[str]) -> str:
        items = re.sub(r"\s+", "", array[1]).replace(",", ", ")
        return re.sub(r"(?<=\d)\.(?=[,\]])", ".0", items)

    text = re.sub(_NUMPY_SCALAR, lambda scalar: "".join(filter(None, scalar.groups())), text)
    return re.sub(_NUMPY_ARRAY, as_list, text)


def as_written(source: str, want: str = "") -> str:
    """Return a doctest's statement with its prompts, and below it the output that it expects."""
    first, *rest = source.rstrip("\n").split("\n")
    lines = [f">>> {first}", *(f"... {line}".rstrip() for line in rest)]
    return "\n".join([*lines, want]).rstrip("\n")
