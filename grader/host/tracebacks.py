"""Turns an exception into plain data, with a traceback of only the student's own lines."""

from collections.abc import Mapping
from typing import Any

from grader.host.protocol.references import builtin_base, text_of

MAX_FRAMES = 6
MAX_TEXT_LENGTH = 1000
_FAR_BELOW_ZERO = range(-(10**6) + 1, -100)
"""The values that a counter has if it has been counted down far past 0."""


def describe(error: BaseException, files: Mapping[str, str]) -> dict[str, Any]:
    """Return the data that the judge gets about an exception from the student's code.

    `files` maps the path of each of the student's modules to its name.
    """
    return {
        "type": type(error).__name__,
        "base": builtin_base(error),
        "text": text_of(error)[:MAX_TEXT_LENGTH],
        "frames": _frames(error, files),
        "errno": getattr(error, "errno", None) if type(error) is PermissionError else None,
        "below_zero": isinstance(error, RecursionError) and _ran_below_zero(error, files),
    }


def _ran_below_zero(error: BaseException, files: Mapping[str, str]) -> bool:
    """Return whether an endless recursion had counted down far past 0.

    The arguments of the last few calls are checked, and the attributes of those arguments.
    """
    frames = []
    step = error.__traceback__
    while step is not None:
        if step.tb_frame.f_code.co_filename in files:
            frames.append(step.tb_frame)
        step = step.tb_next
    values = [
        frame.f_locals.get(name)
        for frame in frames[-3:]
        for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]
    ]
    values += [inner for value in values for inner in getattr(value, "__dict__", {}).values()]
    return any(type(value) is int and value in _FAR_BELOW_ZERO for value in values)


def _frames(error: BaseException, files: Mapping[str, str]) -> list[list[Any]]:
    """Return the student's part of a traceback, with repeated calls merged into one row.

    Each row has a file, a line, a function, and the number of calls left out after that row.
    """
    rows: list[list[Any]] = []
    step = error.__traceback__
    while step is not None:
        code = step.tb_frame.f_code
        if code.co_filename in files:
            place = [files[code.co_filename], step.tb_lineno]
            if not rows or rows[-1][:2] != place:
                rows.append([*place, code.co_name, 0])
            elif not code.co_name.startswith("<"):  # A comprehension is no further call.
                rows[-1][3] += 1
        step = step.tb_next
    if len(rows) > MAX_FRAMES:  # Keep the first two and the last three.
        dropped = rows[2:-3]
        rows[1][3] += len(dropped) + sum(row[3] for row in dropped)
        del rows[2:-3]
    return rows
