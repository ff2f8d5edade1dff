"""Reads the markers that Otter has in a master's cells, for blocks, solutions and ignored code."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.course.languages.python.parsing import parse_or_empty
from grader.course.notebooks.cells import Cell
from grader.course.notebooks.commands import as_python
from grader.course.notebooks.plan import BadMaster

_BOUNDARY = re.compile(r"(?i)#\s+(begin|end)\s+(question|prompt|solution|tests)")
_CONFIG = re.compile(r"(?i)#\s+assignment\s+config")
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_MAX_FENCES = 50
"""The search for blocks that are never closed takes quadratic time, so their number is limited."""
_IGNORED_CELL = re.compile(r"(?i)##\s*ignore\s*##|#\s*ignore")
_BEGIN_IGNORE = re.compile(r"(?i)\s*#\s*BEGIN\s*IGNORE")
_BEGIN_SOLUTION = re.compile(r"(\s*)# ?BEGIN SOLUTION( NO PROMPT)?")
_SOLUTION_LINE = re.compile(r"# ?SOLUTION")
_ASSIGNED = re.compile(r"\s*(?:[\w.]+(?:\[[^\]]*\])*\s*,\s*)*[\w.]+(?:\[[^\]]*\])*\s*=(?!=)")
_DROPPED_ENDINGS = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")


def with_raw_cells(cells: Sequence[Cell]) -> Iterator[Cell]:
    """Yield the cells, with each `otter` code block in a Markdown cell as a raw cell of its own.

    Google Colab has no raw cells, so masters that are written there use such blocks.
    """
    for cell in cells:
        has_blocks = cell.type == "markdown" and 0 < cell.text.count("```otter") <= _MAX_FENCES
        pieces = _FENCED.split(cell.text) if has_blocks else []
        if len(pieces) < 2:
            yield cell
            continue
        for index, piece in enumerate(pieces):
            if piece.strip():
                yield Cell(cell.number, "raw" if index % 2 else "markdown", piece.strip("\n"))


def boundary_of(cell: Cell) -> tuple[str, str] | None:
    """Return "begin" or "end" and the kind of block, if the cell is such as `# BEGIN TESTS`."""
    found = _BOUNDARY.match(cell.text) if cell.type == "raw" else None
    return (found[1].lower(), found[2].lower()) if found else None


def is_config(cell: Cell) -> bool:
    return cell.type == "raw" and bool(_CONFIG.match(cell.text))


def is_ignored(cell: Cell) -> bool:
    return bool(_IGNORED_CELL.match(cell.text))


def without_ignored_lines(cell: Cell, keeps_numbers: bool = False) -> Cell:
    """Return the cell without its ignored lines. If `keeps_numbers`, they become blank lines."""
    kept = []
    is_inside = False
    for line in cell.text.split("\n"):
        is_inside = is_inside or bool(_BEGIN_IGNORE.match(line))
        if not (is_inside or line.rstrip().endswith("# IGNORE")):
            kept.append(line)
        elif keeps_numbers:
            kept.append("")
        if line.rstrip().endswith("# END IGNORE"):
            is_inside = False
    return replace(cell, text="\n".join(kept))


def without_solutions(cell: Cell) -> str:
    """Return a code cell's text with `...` for each solution. Raise BadMaster if one is open."""
    kept = []
    is_inside = False
    for line in _with_solutions_on_one_line(cell.text):
        if line.rstrip().endswith(_DROPPED_ENDINGS):
            continue
        if re.search(r"# ?END SOLUTION\s*$", line):
            if not is_inside:
                raise BadMaster(cell, "END SOLUTION has no BEGIN SOLUTION above it. Add one.")
            is_inside = False
        elif is_inside:
            continue
        elif begin := _BEGIN_SOLUTION.match(line):
            is_inside = True
            if not begin[2]:
                kept.append(f"{begin[1]}...")
        elif not _SOLUTION_LINE.search(line):
            kept.append(line)
        elif assigned := _ASSIGNED.match(line):
            kept.append(f"{assigned[0]} ...")
        else:
            kept.append(line[: len(line) - len(line.lstrip())] + "...")
    if is_inside:
        raise BadMaster(cell, "BEGIN SOLUTION has no END SOLUTION below it. Add one.")
    return "\n".join(kept)


def _with_solutions_on_one_line(code: str) -> list[str]:
    """Return a cell's lines, with a statement joined into one if its last has `# SOLUTION`.

    Otherwise its other lines would stay in the starter.
    """
    lines = code.split("\n")
    simple = (
        (node.lineno - 1, node.end_lineno or 0)
        for node in ast.walk(parse_or_empty(as_python(code)))
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and not hasattr(node, "cases")
    )
    for start, end in sorted(set(simple), reverse=True):
        if end - start > 1 and _SOLUTION_LINE.search(lines[end - 1]):
            lines[start:end] = [" ".join(lines[start:end])]
    return lines


def is_master(cells: Sequence[Cell]) -> bool:
    return any(boundary_of(cell) == ("begin", "question") for cell in with_raw_cells(cells))


def as_submission(cells: Sequence[Cell]) -> list[Cell]:
    """Return a master's cells with its tests and ignored code blanked, so that it can be graded.

    The cell that ends a question gets the metadata with which Otter marks the place of its tests.
    """
    changed = {}
    question, is_in_tests = "", False
    for cell in with_raw_cells(cells):
        boundary = boundary_of(cell)
        if boundary == ("begin", "question"):
            found = re.search(r"""(?m)^name:\s*["']?([^"'#\n]*)""", cell.text)
            question = found[1].strip() if found else ""
        elif boundary == ("end", "question"):
            original = cells[cell.number - 1]
            data = {**original.data, "metadata": {"otter": {"tests": [question]}}}
            changed[cell.number] = replace(original, data=data)
        elif cell.type == "code" and (is_in_tests or is_ignored(cell)):
            changed[cell.number] = replace(cell, text="\n" * cell.text.count("\n"))
        elif cell.type == "code":
            changed[cell.number] = without_ignored_lines(cell, keeps_numbers=True)
        if boundary:
            is_in_tests = boundary == ("begin", "tests")
    return [changed.get(cell.number, cell) for cell in cells]
