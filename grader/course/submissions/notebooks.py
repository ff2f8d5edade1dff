"""A Jupyter notebook's code cells, as one Python text."""

import json
import re
from typing import Any

from grader.course.languages.python.parsing import parse
from grader.course.languages.source import Source
from grader.course.submissions.files import refuse

# %magic, !shell, `files = !ls`, `help?`, and the commands that IPython takes bare.
_NOT_PYTHON = re.compile(r"\s*([%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|(pip|conda|cd|ls) )")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%writefile", "%%file", "%%prun", "%%python")
_FUTURE = re.compile(r"(?m)^from +__future__ +import +[\w, ]+")
"""Any cell may start with this, and a file only once. The loader forgives annotations anyway."""
_MAX_MAGICS = 200


def to_source(name: str, text: str) -> Source:
    try:
        cells = [
            (number, _text_of(cell))
            for number, cell in enumerate(_cells(json.loads(text)), start=1)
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


def _cells(notebook: Any) -> Any:
    return notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]


def _text_of(cell: Any) -> str:
    text = "".join(cell.get("source", cell.get("input", "")))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _without_magics(code: str) -> list[str]:
    lines = code.split("\n")
    if code.lstrip().startswith("%%") and not code.lstrip().startswith(_PYTHON_CELL_MAGICS):
        return [""] * len(lines)
    # Only lines that Python rejects are dropped: `% 4` may continue an expression.
    for _ in range(min(sum(bool(_NOT_PYTHON.match(line)) for line in lines), _MAX_MAGICS)):
        try:
            parse("\n".join(lines))
            break
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines))
            magics = [n for n in range(at) if _NOT_PYTHON.match(lines[n])]
            if not magics:
                break
            line = lines[magics[-1]]
            indent = line[: len(line) - len(line.lstrip())]
            lines[magics[-1]] = f"{indent}pass" if indent else ""
    return lines
