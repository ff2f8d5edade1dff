"""Turns the test cells of one of Otter's questions into checks, each with its points."""

import ast
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from grader.course.languages.python.parsing import parse_or_empty
from grader.course.notebooks.cells import Cell, nested
from grader.course.notebooks.plan import BadMaster, NotebookTest, Snippet, parse_points

_TEST_CONFIG = re.compile(
    r"""(?is)(?:.\s*=\s*)?"{1,3}\s*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n"""
    r"""(.*?)^"{1,3};?\s*#\s*END\s*TEST\s*CONFIG[^\n]*\n?""",
    re.MULTILINE,
)
_HIDDEN = re.compile(r"(?i)[ \t]*#[^\n]*\bhidden\b[^\n]*\n?")


class OtterTest(NamedTuple):
    """One test cell."""

    cell: Cell
    snippet: Snippet
    is_hidden: bool
    points: Fraction | None
    hint: str


def settings_in(cell: Cell, text: str) -> Mapping[str, Any]:
    """Parse the YAML settings that a cell has. Raise BadMaster if they cannot be read."""
    from grader.course.yaml_limits import load_plain

    try:
        settings = load_plain(text) or {}
    except ValueError as error:
        raise BadMaster(cell, f"its settings are not valid YAML ({error}).") from None
    if not isinstance(settings, dict):
        raise BadMaster(cell, 'its settings must be lines such as "name: q1".')
    return settings


def read_case(cell: Cell, is_doctest: bool) -> OtterTest:
    """Read a test cell. Unless `is_doctest`, it must define a function, and may then call it."""
    settings: Mapping[str, Any] = {}
    code, is_hidden = cell.text, False
    if found := _TEST_CONFIG.match(code):
        settings, code = settings_in(cell, found[1]), code[found.end() :]
    elif re.match(r"(?i)[^\n]*BEGIN\s*TEST\s*CONFIG", code):
        raise BadMaster(cell, 'BEGIN TEST CONFIG has no line `""" # END TEST CONFIG`. Add one.')
    elif found := _HIDDEN.match(code):
        code, is_hidden = code[found.end() :], True
    looks_hidden = re.search(r"(?im)^[ \t#]*#[ \t]*hidden[ \t#]*$", code) or any(
        str(key).lower() == "hidden" for key in settings.keys() - {"hidden"}
    )
    if looks_hidden and not settings.get("hidden", is_hidden):
        raise BadMaster(
            cell, "students would get this test. To hide it, start it with the line `# HIDDEN`."
        )
    code = code.strip("\n")
    body = parse_or_empty(code).body
    if not body:
        raise BadMaster(cell, "this test is empty, or is not valid Python. Correct or delete it.")
    if is_doctest:
        snippet = Snippet(code, "doctest", _saved_output(cell))
    elif isinstance(body[0], ast.FunctionDef) and len(body) <= 2:
        snippet = Snippet(code, "function")
    else:
        raise BadMaster(
            cell, "with `ok_format: false`, a test must be one function, and at most a call of it."
        )
    points = None if settings.get("points") is None else parse_points(cell, settings["points"])
    is_hidden = bool(settings.get("hidden", is_hidden))
    # A hidden test's message may give its answer away, and Otter does not show it either.
    hint = "" if is_hidden else str(settings.get("failure_message") or "")
    return OtterTest(cell, snippet, is_hidden, points, hint)


def _saved_output(cell: Cell) -> str:
    """Return the text that a test cell printed and showed when the teacher last ran it."""
    texts = []
    try:
        for output in cell.data.get("outputs") or ():
            if output.get("output_type") == "error":
                raise BadMaster(
                    cell, "this test raised an error when it was last run. Run the notebook again."
                )
            texts += [
                "".join(output.get("text", "")),
                "".join(nested(output, "data", "text/plain") or ""),
            ]
    except (TypeError, AttributeError):
        raise BadMaster(cell, "its saved output is damaged. Run the notebook again.") from None
    return "".join(texts)


def checks_for(
    question: Cell, settings: Mapping[str, Any], cases: Sequence[OtterTest]
) -> list[NotebookTest]:
    """Return the checks for a question's test cells. `question` is the cell with its `settings`."""
    name = str(settings["name"])
    points = _points_of_each(question, settings.get("points"), cases)
    checks = [
        NotebookTest(f"{name} - {number}", own, case.is_hidden, (case.snippet,), case.hint)
        for number, (case, own) in enumerate(zip(cases, points, strict=True), start=1)
    ]
    if not settings.get("all_or_nothing"):
        return checks
    snippets = tuple(case.snippet for case in cases)
    if not any(case.is_hidden for case in cases):
        return [NotebookTest(name, sum(points, Fraction(0)), False, snippets)]
    visible = (
        NotebookTest(each.name, Fraction(0), False, each.snippets, each.hint, part_of=name)
        for each in checks
        if not each.is_hidden
    )
    return [NotebookTest(name, sum(points, Fraction(0)), True, snippets), *visible]


def _points_of_each(question: Cell, total: Any, cases: Sequence[OtterTest]) -> list[Fraction]:
    """Return each test's points, given the question's `points` setting.

    Tests without points of their own share what is left of the question's. If the question has no
    points either, it has 1, unless some of its tests have points.
    """
    own = [case.points for case in cases]
    if isinstance(total, list):
        if len(total) != len(cases):
            counts = f"{len(total)} points, and the question has {len(cases)} tests"
            raise BadMaster(question, f"it lists {counts}. List one for each.")
        own, total = [None if e is None else parse_points(question, e) for e in total], None
    elif isinstance(total, dict):
        total = parse_points(question, total.get("each", 1)) * len(cases)
    given = sum(filter(None, own), Fraction(0))
    if total is None:
        left = Fraction(0 if given else 1)
    elif (left := parse_points(question, total) - given) < 0:
        raise BadMaster(question, "its tests have more points than it has. Correct one of them.")
    return [left / own.count(None) if each is None else each for each in own]
