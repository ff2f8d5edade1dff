"""Reads one of nbgrader's source notebooks. The cells' metadata says what each one is for."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.course.languages.python.parsing import parse, parse_or_empty
from grader.course.notebooks.cells import Cell
from grader.course.notebooks.commands import as_python
from grader.course.notebooks.plan import (
    BadMaster,
    Master,
    NotebookTest,
    Place,
    Plan,
    Snippet,
    digest_of,
    keys_of,
    parse_points,
)

_CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
_TEXT_STUB = "YOUR ANSWER HERE"
_MARKER = re.compile(r"(?im)^[ \t]*[#=][#= \t]*(begin|end)[ _]*(solution|hidden|mark[ _]*scheme).*")
_EXACT_MARKER = re.compile("(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
_AUTOTEST = re.compile(r"(?m)^[ \t]*#+\s*(HASHED\s+)?AUTOTEST\b")


def is_master(cells: Sequence[Cell]) -> bool:
    return any(_is(cell, "grade") or _is(cell, "task") for cell in cells)


def read(cells: Sequence[Cell]) -> Master:
    """Return the plan and the starter of a source notebook. Raise BadMaster if it is invalid."""
    places, starter = [], []
    by_hand: dict[str, Fraction] = {}
    ids: set[str] = set()
    for cell in cells:
        _check_id(cell, ids)
        text = _for_students(cell)
        starter.append(replace(cell, text=text))
        place = Place("given", tuple(keys_of(cell)), (digest_of(text),))
        if _is(cell, "solution") or "BEGIN SOLUTION" in cell.text:
            place = replace(place, role="answer")
        elif _is(cell, "locked") and cell.type == "code":
            place = replace(place, role="fixed", code=as_python(text))
        if _is_test(cell):
            texts = (*place.texts, digest_of(cell.text))
            place = Place("test", place.keys, texts, tests=tuple(_tests(cell, text)))
        elif (_is(cell, "grade") or _is(cell, "task")) and (points := _points(cell)):
            by_hand[_id(cell)] = points
            place = replace(place, criterion=_id(cell))
        places.append(place)
    return Master(Plan(tuple(places)), starter, by_hand)


def without_tests(cells: Sequence[Cell]) -> list[Cell]:
    """Return the cells, with blank lines in place of each test."""
    return [replace(e, text="\n" * e.text.count("\n")) if _is_test(e) else e for e in cells]


def _is(cell: Cell, kind: str) -> bool:
    return bool(cell.metadata("nbgrader", kind))


def _is_test(cell: Cell) -> bool:
    return cell.type == "code" and _is(cell, "grade") and not _is(cell, "solution")


def _id(cell: Cell) -> str:
    return str(cell.metadata("nbgrader", "grade_id") or "").strip()


def _points(cell: Cell) -> Fraction:
    return parse_points(cell, cell.metadata("nbgrader", "points"))


def _check_id(cell: Cell, earlier: set[str]) -> None:
    """Raise BadMaster if a cell that needs an id has none, or has one of the `earlier` ones."""
    if not any(_is(cell, kind) for kind in ("grade", "solution", "task", "locked")):
        return
    if not _id(cell):
        raise BadMaster(cell, "this cell has no grade_id. Give it one in nbgrader's toolbar.")
    if _id(cell) in earlier:
        raise BadMaster(cell, f'an earlier cell also has the id "{_id(cell)}". Change one of them.')
    earlier.add(_id(cell))


def _tests(cell: Cell, public_text: str) -> Iterator[NotebookTest]:
    """Yield the check for a test cell, and one for its visible part if the rest is hidden."""
    name, code, public = _id(cell), as_python(cell.text), as_python(public_text)
    try:
        parse(code)
    except SyntaxError as error:
        problem = f"this test is not valid Python ({error.msg}, at line {error.lineno})."
        raise BadMaster(cell, f"{problem} Correct it.") from None
    is_hidden = public_text != cell.text
    yield NotebookTest(name, _points(cell), is_hidden, (Snippet(code),))
    if is_hidden and _has_statements(public):
        yield NotebookTest(
            f"{name} (visible part)", Fraction(0), False, (Snippet(public),), part_of=name
        )


def _has_statements(code: str) -> bool:
    """Return whether some code is more than comments and a docstring."""
    tree = parse_or_empty(code)
    return len(tree.body) > (0 if ast.get_docstring(tree) is None else 1)


def _for_students(cell: Cell) -> str:
    """Return a cell's text without its solutions, hidden tests and mark scheme."""
    if cell.type == "code" and _AUTOTEST.search(cell.text):
        raise BadMaster(
            cell,
            "AUTOTEST is not supported. Run `nbgrader generate_assignment --source_with_tests`, "
            "and give the notebook that it writes to source_with_tests/.",
        )
    if "BEGIN HIDDEN TESTS" in cell.text and not _is(cell, "grade"):
        raise BadMaster(
            cell, 'it has hidden tests, but no points. Make it a cell of "Autograder tests".'
        )
    for found in _MARKER.finditer(cell.text):
        if not _EXACT_MARKER.search(found[0]):
            raise BadMaster(
                cell,
                f"`{found[0].strip()}` is no marker of nbgrader's, so students would get what it "
                "marks. Write BEGIN or END, and then SOLUTION, HIDDEN TESTS or MARK SCHEME.",
            )
    stub = _CODE_STUB if cell.type == "code" else _TEXT_STUB
    text = _with_regions_replaced(cell, cell.text, "SOLUTION", stub)
    if _is(cell, "solution") and "BEGIN SOLUTION" not in cell.text:
        return stub
    text = _with_regions_replaced(cell, text, "HIDDEN TESTS", "")
    return _with_regions_replaced(cell, text, "MARK SCHEME", "")


def _with_regions_replaced(cell: Cell, text: str, name: str, stub: str) -> str:
    """Return a text with `stub` in place of each region from `BEGIN name` to `END name`."""
    kept = []
    is_inside = False
    for line in text.split("\n"):
        if f"BEGIN {name}" in line:
            if is_inside:
                break
            is_inside = True
            indent = line[: len(line) - len(line.lstrip())]
            kept += [indent + each for each in stub.splitlines()]
        elif f"END {name}" in line:
            if not is_inside:
                raise BadMaster(cell, f"END {name} has no BEGIN {name} above it. Add one.")
            is_inside = False
        elif not is_inside:
            kept.append(line)
    if is_inside:
        raise BadMaster(cell, f"BEGIN {name} has no END {name} below it. Add one.")
    return "\n".join(kept)
