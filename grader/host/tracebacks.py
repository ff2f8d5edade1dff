"""An exception as data, cut down to the student's own lines."""

from collections.abc import Mapping
from typing import Any

from grader.host.protocol.handles import builtin_base, text_of

MAX_FRAMES = 6


def describe(error: BaseException, files: Mapping[str, str]) -> dict[str, Any]:
    """`files` maps the path of each of the student's modules to its name."""
    return {
        "type": type(error).__name__,
        "base": builtin_base(error),
        "text": text_of(error)[:1000],
        "frames": _frames(error, files),
        "errno": getattr(error, "errno", None) if type(error) is PermissionError else None,
        "below_zero": isinstance(error, RecursionError) and _ran_below_zero(error, files),
    }


def _ran_below_zero(error: BaseException, files: Mapping[str, str]) -> bool:
    """Whether a runaway recursion had counted far past 0, in an argument or in its attributes."""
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
    return any(type(value) is int and -(10**6) < value < -100 for value in values)


def _frames(error: BaseException, files: Mapping[str, str]) -> list[list[Any]]:
    """Rows of file, line, function, and the number of steps left out after that row."""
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
    if len(rows) > MAX_FRAMES:
        dropped = rows[2:-3]
        rows[1][3] += len(dropped) + sum(row[3] for row in dropped)
        del rows[2:-3]
    return rows
