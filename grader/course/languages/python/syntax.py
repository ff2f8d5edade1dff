"""Parses a student's Python file, and explains a syntax error in plain words."""

import ast
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile

from grader.course.languages.python.parsing import parse
from grader.course.languages.source import Rejected, Source
from grader.results import Frame

_MAX_REPAIRS = 50
_MAX_HEADER_LINES = 50
_EMPTY_FUNCTION = re.compile(r"expected an indented block after function definition on line (\d+)")
_TOP_LEVEL_START = re.compile(r"def |async |class |@|if __name__|print\(|$")
_MIXED_INDENTS = "The indentation mixes tabs and spaces. Indent every line with spaces only."

# Advice for the student. A SyntaxError has no error code, so these patterns search its message.
# The first one that matches is used.
_ADVICE_BY_MESSAGE = (
    (r"U\+201[89CDE]", "This is a curly quote, as word processors type. Retype it as ' or \"."),
    (r"U\+(00A0|202F|200[0-A])", "This is a no-break space, from pasting. Retype it as a space."),
    (r"U\+(2212|201[0-4])", "This is a dash, not a minus sign. Retype it as -."),
    (r"non-printable|null bytes", "There is an invisible character here. Retype the line."),
    (r"invalid character", "This character cannot stand in Python code. Retype it."),
    (r"call to 'print'", "This is Python 2's print. Python 3 needs parentheses: print(...)."),
    (r"inconsistent use of tabs", _MIXED_INDENTS),
    (r"expected ':'", "A colon is missing at the end of this line."),
    (r"expected an indented block", "The lines that belong to the line above must be indented."),
    (r"unexpected indent", "This line is indented further than the line before allows."),
    (r"unindent does not match", "This line does not line up with any line above it."),
    (r"was never closed", "This bracket is never closed."),
    (r"unmatched|does not match opening", "This bracket has no partner of its kind."),
    (r"unterminated", "This text has no closing quote."),
    (r"Maybe you meant '=='", "To compare, write ==. A single = assigns."),
    (r"outside function", "This line is not inside a function. Check its indentation."),
)
# These patterns match the start of the line that has the error. They are tried first.
_ADVICE_BY_LINE = (
    (r"\s*```", "This is a Markdown fence, pasted along with the code. Delete the line."),
    (r"\s*>>>", "This is Python's >>> prompt, pasted along with the code. Delete it."),
    (r"<{7}|={7}|>{7}", "This is a git conflict marker. Keep one version, and delete the markers."),
    (r"\s*else\s+if\b", "Python writes `else if` as `elif`."),
    (r"\s*print\s+[^(=\s]", "This is Python 2's print. Python 3 needs parentheses: print(...)."),
)


def parse_source(source: Source, wanted: Collection[str]) -> tuple[Source, ast.Module]:
    """Parse a student's file, and return its source and tree. Raise Rejected on a syntax error.

    Two errors are repaired in the returned source, without changing any line number. A function
    whose body is only a comment gets `pass`. A broken notebook cell is blanked if it defines none
    of the `wanted` names, which are those that the exercise asks for.
    """
    repairs = 0
    while True:
        try:
            return source, parse(source.text)
        except SyntaxError as error:
            from grader.course.languages.python import versions

            if not repairs and (version := versions.needed_for_syntax(source.text)):
                message = versions.upgrade_message(version, source.name)
                raise Rejected("newer-language", message, source.name, source=source) from None
            repaired = _fill_empty_function(source, error)
            if repaired is None:
                repaired = _drop_cell(source, error, wanted)
            repairs += 1
            if repaired is None or repairs > _MAX_REPAIRS:
                raise _syntax_error(source, error) from None
            source = repaired


def _fill_empty_function(source: Source, error: SyntaxError) -> Source | None:
    """Return the source with `pass` added to a function that has no body.

    Return None if a missing body is not the cause of the syntax error.
    """
    found = _EMPTY_FUNCTION.match(error.msg)
    if not found:
        return None
    lines = list(source.lines)
    start = int(found[1]) - 1
    for end in range(start, min(start + _MAX_HEADER_LINES, len(lines))):
        header = re.match(r"([^#]*:)\s*(#.*)?$", lines[end])
        if header and not _has_unbalanced_parentheses("".join(lines[start:end]) + header[1]):
            break
    else:
        return None
    rest = lines[end + 1 :]
    gap = list(takewhile(lambda line: line.strip()[:1] in ("", "#"), rest))
    has_comment = header[2] or any(line[:1] in " \t" and line.strip() for line in gap)
    next_code = rest[len(gap)].strip() if len(gap) < len(rest) else ""
    lines[end] = f"{header[1]} pass"
    text = "\n".join(lines)
    try:
        parse(text)
    except SyntaxError as other:
        if "outside function" in other.msg:
            return None  # The function does have a body, which the student did not indent.
    if has_comment or _TOP_LEVEL_START.match(next_code):
        return replace(source, text=text)
    return None


def _has_unbalanced_parentheses(text: str) -> bool:
    return text.count("(") != text.count(")")


def _drop_cell(source: Source, error: SyntaxError, wanted: Collection[str]) -> Source | None:
    """Blank out the notebook cell that has a syntax error, and add a warning about it.

    Return None if the source is not a notebook, or if the cell defines one of the `wanted` names,
    which are those that the exercise asks for.
    """
    if not source.cells or not error.lineno:
        return None
    starts = [first for _, first in source.cells]
    first = max(start for start in starts if start <= error.lineno)
    last = min((start for start in starts if start > first), default=len(source.lines) + 1)
    cell = "\n".join(source.lines[first - 1 : last - 1])
    if not cell.strip() or any(re.search(rf"\b(def|class)\s+{name}\b", cell) for name in wanted):
        return None
    lines = list(source.lines)
    lines[first - 1 : last - 1] = [""] * (last - first)
    note = f"{source.name}, {source.place(error.lineno)}: a syntax error, so the cell was skipped."
    return replace(source, text="\n".join(lines), warnings=(*source.warnings, note))


def _syntax_error(source: Source, error: SyntaxError) -> Rejected:
    """Return the error to raise for a syntax error, with advice and the position of the caret."""
    number, column = error.lineno, (error.offset or 1) - 1
    if "\0" in source.text:
        before = source.text.partition("\0")[0]
        number, column = before.count("\n") + 1, len(before.rpartition("\n")[2])
    if not number:
        return Rejected(
            "past-limit-to-load", f"{source.name}: {error.msg}. Simplify it.", source.name
        )
    number = min(number, len(source.lines))
    line = source.lines[number - 1]
    advice = [text for pattern, text in _ADVICE_BY_LINE if re.match(pattern, line)]
    if isinstance(error, IndentationError) and _mixes_indents(source, number):
        advice.append(_MIXED_INDENTS)
    advice += [text for pattern, text in _ADVICE_BY_MESSAGE if re.search(pattern, error.msg)]
    advice.append("Look at the caret, and at the end of the line before.")
    if isinstance(error, IndentationError):
        column = len(line) - len(line.lstrip())
    place = source.place(number)
    python_message = f"{type(error).__name__}: {error.msg.rstrip('.')}"
    return Rejected(
        "syntax",
        f"Python cannot read {source.name} at {place}. {advice[0]} ({python_message})",
        source.name,
        Frame(source.name, place, line, column=max(min(column, len(line)), 0)),
        source,
    )


def _mixes_indents(source: Source, number: int) -> bool:
    """Return whether line `number` and the five lines above it indent with both tabs and spaces."""
    nearby = [line for line in source.lines[max(number - 6, 0) : number] if line.strip()]
    indents = "".join(line[: len(line) - len(line.lstrip())] for line in nearby)
    return " " in indents and "\t" in indents
