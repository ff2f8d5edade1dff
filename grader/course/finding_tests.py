"""Which files of a folder are its tests."""

import ast
from collections.abc import Sequence
from pathlib import Path

from grader.course.syntax import text_of, tree_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def tests_among(paths: Sequence[Path], top: Path, with_doctests: bool) -> list[Path]:
    """Files named `*_test.py` count only where no `test_*.py` has a test, and those in subfolders
    only where `top` itself has none.
    """
    own = [path for path in paths if path.parent == top]
    return _tests(own, with_doctests) or _tests(paths, with_doctests)


def _tests(paths: Sequence[Path], with_doctests: bool) -> list[Path]:
    files = [path for path in paths if path.match("test_*.py")]
    others = [path for path in paths if path.match("*_test.py")]
    nodes = (node for path in files for node in ast.walk(tree_of(path)))
    has_test = (isinstance(node, _FUNCTIONS) and node.name.startswith("test") for node in nodes)
    texts = [path for path in paths if with_doctests and path.match("test*") and is_doctest(path)]
    return (others if others and not any(has_test) else files) + texts


def is_doctest(path: Path) -> bool:
    return path.suffix in (".txt", ".rst") and ">>> " in text_of(path)
