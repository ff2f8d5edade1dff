"""Runs okpy's test cases under pytest. This is Plygrade's adapter, and no part of okpy.

A case looks like a doctest, but okpy has its own rules. A text is compared exactly. An exception
may be given by its name alone. A printed line that starts with `DEBUG:` is ignored.
"""

import contextlib
import importlib
import io
import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

_TRACEBACK_HEADINGS = ("Traceback (most recent call last):", "Traceback (innermost last):")
_REMARK = re.compile(r"#\s*(locked\s*$|.+?:)")
"""A line among the expected output that is no output, such as `# explanation: ...`."""
_DEBUG_LINE = re.compile(r"(?im)^DEBUG[: ].*\n")


class Statement(NamedTuple):
    """The code after one prompt, and the lines that it must show."""

    source: str
    expected: list[str]


def statements_of(transcript: str) -> Iterator[Statement]:
    """Yield the statements of a case, or of a suite's setup or teardown."""
    source: list[str] = []
    expected: list[str] = []
    for line in [*textwrap.dedent(transcript).splitlines(), ""]:
        is_code = line.startswith((">>> ", "... "))
        if not line or line.startswith(">>> ") or (is_code and expected):
            if source or expected:
                yield Statement("\n".join(source), expected)
            source, expected = [], []
        if is_code:
            source.append(line[4:])
        elif line and not _REMARK.match(line):
            expected.append(line)


def run_suite(cases: list[str], setup: str = "", teardown: str = "", inside: str = "") -> None:
    """Run each case between the setup and the teardown, and fail at the first wrong output.

    Each case has new globals. They start as a copy of those of the module `inside`, if it is given.
    """
    for case in cases:
        names = dict(vars(importlib.import_module(inside))) if inside else {}
        for statement in statements_of(setup):
            _output_of(statement.source, names)
        for statement in statements_of(case):
            _check(statement, names)
        for statement in statements_of(teardown):
            _output_of(statement.source, names)


def _check(statement: Statement, names: dict[str, Any]) -> None:
    source, expected = statement
    try:
        shown = _output_of(source, names).splitlines()
    except Exception as error:
        if not _is_expected(error, expected):
            raise
    else:
        assert shown == expected, f"{source} should show {expected}, but shows {shown}"


def _output_of(source: str, names: dict[str, Any]) -> str:
    """Run a statement, and return what it prints, followed by its value if that is not None."""
    try:
        code = compile(source.lstrip(" \t"), "<case>", "eval", dont_inherit=True)
    except SyntaxError:
        code = compile(source, "<case>", "exec", dont_inherit=True)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        value = eval(code, names)
    return _DEBUG_LINE.sub("", printed.getvalue()) + ("" if value is None else repr(value))


def _is_expected(error: Exception, expected: list[str]) -> bool:
    name = type(error).__name__
    if not (expected and expected[0] in _TRACEBACK_HEADINGS):
        return expected == [name]
    start = next((n for n, line in enumerate(expected) if n and line[0].isalnum()), len(expected))
    return expected[start:] == f"{name}: {error}".splitlines()
