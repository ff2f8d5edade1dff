"""Reads okpy's questions, from a file such as tests/q1.py or from the docstrings of a module."""

import ast
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from grader.authoring.creating.recipes.converted import line_of, unsupported
from grader.authoring.creating.teacher_files import TeacherFile
from grader.course.languages.python.outline import bound_names
from grader.errors import UsageError

_ANSWERED_BY_UNLOCKING = ("concept", "wwpp")
"""The types of suite that run no code of the student's. They are not scored unless they say so."""


class OkSuite(NamedTuple):
    """Some cases that must all pass. Each text is a transcript of a Python session."""

    cases: list[str]
    setup: str = ""
    teardown: str = ""


class OkQuestion(NamedTuple):
    """A question, with those of its suites that are scored."""

    name: str
    title: str
    points: float
    suites: list[OkSuite]
    definition: str = ""
    """The function, class or method whose docstring it comes from, if it has no file."""


def read_question(path: Path) -> OkQuestion:
    """Read a file that sets `test` to a dict. Raise UsageError if it cannot be converted."""
    file = TeacherFile.read(path)
    values = {
        name: statement.value
        for statement in file.tree.body
        if isinstance(statement, ast.Assign)
        for name in bound_names(statement)
    }
    if "OK_FORMAT" in values:
        fix = "Give Otter's master notebook to --notebook."
        raise unsupported(path, values["OK_FORMAT"].lineno, "Otter's OK_FORMAT", fix)
    if "test" not in values:
        raise UsageError(f"{path} does not set `test`. Decrypt it, or take it out of the .ok file.")
    try:
        test = ast.literal_eval(values["test"])
    except (ValueError, TypeError):
        feature = "a `test` that is computed"
        raise unsupported(path, values["test"].lineno, feature, "Write it as plain data.") from None
    match test:
        case {"points": int(points) | float(points), "suites": list(suites)} if points >= 0:
            nodes = _items(values["test"], "suites")
            found = (_read_suite(file, *pair, points) for pair in zip(suites, nodes, strict=True))
            title = str(test.get("name") or path.stem)
            return OkQuestion(path.stem, title, points, list(filter(None, found)))
    raise UsageError(
        f'{path}:{line_of(file.text, "points")}: `test` needs "points", a number from 0 up, and '
        '"suites", a list. Correct it.'
    )


def _items(node: ast.expr, key: str) -> list[ast.expr]:
    """Return the nodes in the list that a dict literal has under this key."""
    assert isinstance(node, ast.Dict)
    values = dict(
        zip((getattr(each, "value", None) for each in node.keys), node.values, strict=True)
    )
    return list(getattr(values[key], "elts", []))


def _read_suite(file: TeacherFile, data: Any, node: ast.expr, points: float) -> OkSuite | None:
    """Return the suite that `data` describes, or None if it does not count towards the score."""
    match data:
        case {"type": str(kind), "cases": list(cases)}:
            pass
        case _:
            message = 'a suite needs a "type", and a list of "cases". Correct it.'
            raise UsageError(f"{file.path}:{node.lineno}: {message}")
    is_scored = data.get("scored", kind not in _ANSWERED_BY_UNLOCKING)
    if not is_scored or (kind in _ANSWERED_BY_UNLOCKING and not points):
        return None
    if kind != "doctest":
        fix = "Only \"doctest\" is. Give the suite `'scored': False`, or take the question out."
        raise unsupported(file.path, node.lineno, f'a scored suite of type "{kind}"', fix)
    setup, teardown = data.get("setup", ""), data.get("teardown", "")
    for case, case_node in zip(cases, _items(node, "cases"), strict=True):
        code = case.get("code") if isinstance(case, dict) else None
        if not all(isinstance(each, str) for each in (code, setup, teardown)):
            message = 'a case\'s "code", "setup" and "teardown" must be texts. Correct it.'
            raise UsageError(f"{file.path}:{case_node.lineno}: {message}")
        if case.get("locked"):
            fix = "Its answers are hashed. Use the staff's copy, or run `python ok -u` first."
            raise unsupported(file.path, case_node.lineno, "a locked case", fix)
    return OkSuite([case["code"] for case in cases], setup, teardown)


def docstring_questions(file: TeacherFile, module: str) -> Iterator[OkQuestion]:
    """Yield a question of one point for each function, class and method of a module."""
    for name, docstring in _docstrings(file.tree.body, ""):
        suite = OkSuite([_transcript(docstring)], f">>> from {module} import *")
        yield OkQuestion(name, name, 1, [suite], definition=name)


def _docstrings(statements: list[ast.stmt], prefix: str) -> Iterator[tuple[str, str]]:
    for node in statements:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield prefix + node.name, ast.get_docstring(node, clean=False) or ""
        if isinstance(node, ast.ClassDef):
            yield from _docstrings(node.body, f"{prefix}{node.name}.")


def _transcript(docstring: str) -> str:
    """Return the prompts in a docstring with their output, and without the prose.

    As under okpy, a line of output that ends with three dots is left out.
    """
    lines = []
    indent = None  # It is None in prose.
    for line in textwrap.dedent(docstring).split("\n"):
        text = line.lstrip()
        if text.startswith((">>> ", "... ")):
            indent = len(line) - len(text) if indent is None else indent
            lines.append(text)
        elif not text:
            indent = None
        elif indent is not None and not line.endswith("..."):
            lines.append(line[indent:])
    return "\n".join(lines)
