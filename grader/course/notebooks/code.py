"""Joins the code cells of a notebook into one Python text."""

import re
from collections.abc import Sequence

from grader.course.languages.source import CellSigns, Source
from grader.course.notebooks import commands, otter_text
from grader.course.notebooks.cells import Cell
from grader.course.notebooks.plan import check_key, digest_of, keys_of

_FUTURE = re.compile(r"(?m)^from +__future__ +import +[\w, ]+")
"""Matches a `__future__` import, which is removed from every code cell but the first.

Any cell may start with one, but a file may have it only at its top. The usual one, `annotations`,
is not needed, because the loader ignores errors in annotations.
"""


def source_of(name: str, cells: Sequence[Cell]) -> Source:
    """Return a notebook's code, in which each code cell has as many lines as in the notebook."""
    if otter_text.is_master(cells):
        cells = otter_text.as_submission(cells)
    code_cells = [cell for cell in cells if cell.type == "code"]
    otter_objects = commands.otter_objects(cell.text for cell in code_cells)
    lines: list[str] = []
    starts = []
    for cell in code_cells:
        starts.append((cell.number, len(lines) + 1))
        python = commands.as_python(_FUTURE.sub("", cell.text) if lines else cell.text)
        lines += commands.without_otter(python, otter_objects).split("\n")
    signs = tuple(map(_signs_of, cells))
    return Source(name, "\n".join(lines) + "\n", tuple(starts), signs=signs)


def _signs_of(cell: Cell) -> CellSigns:
    listed = cell.metadata("otter", "tests")
    questions = list(listed) if isinstance(listed, list) else []
    if cell.type == "code":
        questions += commands.questions_checked(cell.text)
    keys = (*keys_of(cell), *(check_key(str(each)) for each in questions))
    return CellSigns(keys, digest_of(cell.text), cell.type == "code")
