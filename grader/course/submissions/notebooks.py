"""Converts a Jupyter notebook to one Python text, by joining its code cells."""

import json
import re
from typing import Any

from grader.course.languages.python.parsing import parse
from grader.course.languages.source import Source
from grader.course.submissions.files import refuse

# Matches %magic, !shell, `files = !ls`, `help?`, and commands that IPython accepts without a "%".
_IPYTHON_LINE = re.compile(r"\s*([%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|(pip|conda|cd|ls) )")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%writefile", "%%file", "%%prun", "%%python")
_FUTURE = re.compile(r"(?m)^from +__future__ +import +[\w, ]+")
"""Matches a `__future__` import, which is removed from every code cell but the first.

Any cell may start with one, but a file may have it only at its top. The usual one, `annotations`,
is not needed, because the loader ignores errors in annotations.
"""
_MAX_MAGICS = 200


def to_source(name: str, text: str) -> Source:
    """Return the code of a notebook, given its JSON. Raise Rejected if it is damaged or empty."""
    try:
        cells = [
            (number, cell_text(cell))
            for number, cell in enumerate(cells_of(json.loads(text)), start=1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        refuse(name, "is a damaged notebook. Open it in Jupyter and save it again", "unopened")
    lines: list[str] = []
    starts = []
    for number, code in cells:
        starts.append((number, len(lines) + 1))
        lines += _without_magics(_FUTURE.sub("", code) if lines else code)
    if not any(map(str.strip, lines)):
        refuse(name, "is a notebook without any code. Check that your work was saved", "empty")
    return Source(name, "\n".join(lines) + "\n", tuple(starts))


def cells_of(notebook: Any) -> Any:
    """Return the cells of a notebook. Old notebooks keep them in a worksheet."""
    return notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]


def cell_text(cell: Any) -> str:
    """Return what was typed into a notebook's cell."""
    text = "".join(cell.get("source", cell.get("input", "")))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _without_magics(code: str) -> list[str]:
    """Return a cell's lines with IPython's commands blanked out, so that no line number changes."""
    lines = code.split("\n")
    if code.lstrip().startswith("%%") and not code.lstrip().startswith(_PYTHON_CELL_MAGICS):
        return [""] * len(lines)
    # Drop a line only if Python rejects it, since a line like `% 4` may continue an expression.
    suspects = sum(1 for line in lines if _IPYTHON_LINE.match(line))
    for _ in range(min(suspects, _MAX_MAGICS)):
        try:
            parse("\n".join(lines))
            break
        except SyntaxError as error:
            error_line = min(error.lineno or 1, len(lines))
            magics = [index for index in range(error_line) if _IPYTHON_LINE.match(lines[index])]
            if not magics:
                break
            line = lines[magics[-1]]
            indent = line[: len(line) - len(line.lstrip())]
            lines[magics[-1]] = f"{indent}pass" if indent else ""
    return lines
