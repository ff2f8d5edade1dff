"""Compiles a Python file one top-level statement at a time, for the forgiving loader.

Nothing is run here. It is done in the judge because a new host compiles many times slower.
"""

import __future__

import ast
import copy
import marshal
import warnings
from binascii import b2a_base64
from collections.abc import Iterator
from typing import Any

_PLAIN = (ast.Name, ast.Constant, ast.BinOp, ast.BitOr, ast.Load, ast.arguments, ast.arg)


def compiled(text: str, path: str) -> str | None:
    """The docstring and the statements, as a host takes them. None if it does not compile.

    A statement is its line, whether it is for a script only (True) or an import only (False),
    whether it could hang, and its code.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text, path)
            flags = __future__.annotations.compiler_flag if _postpones_annotations(tree) else 0
            rows: list[Any] = [ast.get_docstring(tree, clean=False)]
            for statement, guarded in _statements(tree.body):
                code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                rows.append((statement.lineno, guarded, not _is_instant(statement), code))
        return b2a_base64(marshal.dumps(rows), newline=False).decode()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _statements(
    body: list[ast.stmt], guarded: bool | None = None
) -> Iterator[tuple[ast.stmt, bool | None]]:
    for statement in body:
        if isinstance(statement, ast.If) and _is_main_guard(statement.test):
            yield from _statements(statement.body, True)
            yield from _statements(statement.orelse, False)
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            for alias in statement.names:  # `import numpy, math` still brings math.
                single = copy.copy(statement)
                single.names = [alias]
                yield single, guarded
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            yield statement, guarded


def _is_instant(statement: ast.stmt) -> bool:
    """A plain `def`, or a constant. Announcing it would cost more than running it."""
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
        header = [statement.args, *([statement.returns] if statement.returns else [])]
        return all(isinstance(node, _PLAIN) for part in header for node in ast.walk(part))
    match statement:
        case ast.Assign([ast.Name()], ast.Constant()):
            return True
    return False


def _is_main_guard(test: ast.expr) -> bool:
    if not (isinstance(test, ast.Compare) and [type(op) for op in test.ops] == [ast.Eq]):
        return False
    sides = (test.left, *test.comparators)
    return any(isinstance(side, ast.Name) and side.id == "__name__" for side in sides) and any(
        isinstance(side, ast.Constant) and side.value == "__main__" for side in sides
    )


def _postpones_annotations(tree: ast.Module) -> bool:
    return any(
        isinstance(statement, ast.ImportFrom)
        and statement.module == "__future__"
        and any(alias.name == "annotations" for alias in statement.names)
        for statement in tree.body
    )
