"""Compiles a Python file one top-level statement at a time, for the forgiving loader.

Nothing is run here. The judge compiles the main file, because a new host is many times slower at
it. A host compiles the student's other modules, when they are imported.
"""

import __future__

import ast
import builtins
import copy
import sys
import warnings
from collections.abc import Collection, Iterator
from types import CodeType
from typing import Any

from grader.host.methods import WatchAttributes

Statement = tuple[int, bool | None, bool, tuple[str, ...], CodeType]
"""Its line; whether it is for a script only (True) or an import only (False); whether it could
hang; the globals whose objects it changes; and its code."""

_PLAIN = (ast.Name, ast.Constant, ast.BinOp, ast.BitOr, ast.Load, ast.arguments, ast.arg)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def compile_statements(
    text: str, path: str, methods: Collection[str] = ()
) -> tuple[str | None, list[Statement]]:
    """The file's docstring and statements. Raises SyntaxError.

    The attributes that are named in `methods` are watched: see methods.py.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(text, path)
        flags = __future__.annotations.compiler_flag if _postpones_annotations(tree) else 0
        rows, names_a_method = [], any(name in text for name in methods)
        for statement, for_script in top_level(tree.body):
            may_hang, changed = not _is_instant(statement), _changed(statement)
            if not flags and sys.version_info < (3, 14):
                _forgive_annotations(statement)
            if names_a_method:
                WatchAttributes(methods).visit(statement)
            code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
            rows.append((statement.lineno, for_script, may_hang, changed, code))
    return ast.get_docstring(tree, clean=False), rows


def top_level(
    body: list[ast.stmt], for_script: bool | None = None
) -> Iterator[tuple[ast.stmt, bool | None]]:
    """Each statement, and whether it runs only in a script (True) or only on import (False)."""
    for statement in body:
        if (is_main := main_guard(statement)) is not None and isinstance(statement, ast.If):
            for branch, when in ((statement.body, is_main), (statement.orelse, not is_main)):
                if for_script in (None, when):
                    yield from top_level(branch, when)
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            for alias in statement.names:  # `import numpy, math` still brings math.
                single = copy.copy(statement)
                single.names = [alias]
                yield single, for_script
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            yield statement, for_script


def on_import(tree: ast.Module) -> list[ast.stmt]:
    """The top-level statements that run when the file is imported."""
    return [statement for statement, for_script in top_level(tree.body) if not for_script]


def main_guard(statement: ast.stmt) -> bool | None:
    """True for `if __name__ == "__main__":`, False for the same with `!=`, else None."""
    match statement:
        case ast.If(
            ast.Compare(ast.Name("__name__"), [operator], [ast.Constant("__main__")])
            | ast.Compare(ast.Constant("__main__"), [operator], [ast.Name("__name__")])
        ):
            return {ast.Eq: True, ast.NotEq: False}.get(type(operator))
    return None


def _is_instant(statement: ast.stmt) -> bool:
    """A plain `def`, or a constant. Announcing it would cost more than running it."""
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
        header = [statement.args, *([statement.returns] if statement.returns else [])]
        return all(isinstance(node, _PLAIN) for part in header for node in ast.walk(part))
    match statement:
        case ast.Assign([ast.Name()], ast.Constant()):
            return True
    return False


def _changed(statement: ast.stmt) -> tuple[str, ...]:
    """The globals that it changes in place, as `TABLE[0] = 1` and `TABLE.clear()` do."""
    if isinstance(statement, _DEFINITIONS):
        return ()
    names = []
    for node in ast.walk(statement):
        match node:
            case (
                ast.Attribute(target, _, ast.Store() | ast.Del())
                | ast.Subscript(target, _, ast.Store() | ast.Del())
                | ast.AugAssign(target)
                | ast.Expr(ast.Call(ast.Attribute(target)))
            ):
                while isinstance(target, (ast.Attribute, ast.Subscript)):
                    target = target.value
                names += [target.id] if isinstance(target, ast.Name) else []
    return tuple(names)


def _postpones_annotations(tree: ast.Module) -> bool:
    return any(
        isinstance(statement, ast.ImportFrom)
        and statement.module == "__future__"
        and any(alias.name == "annotations" for alias in statement.names)
        for statement in tree.body
    )


def _forgive_annotations(node: ast.AST) -> None:
    """From Python 3.14 an annotation may name what is not defined yet. Allow that here too."""
    for field in ("annotation", "returns"):
        if (value := getattr(node, field, None)) and not _is_safe(value):
            text = ast.Constant(ast.unparse(value))
            call = ast.Call(ast.Name("__annotation__", ast.Load()), [text], [])
            setattr(node, field, ast.fix_missing_locations(ast.copy_location(call, value)))
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            _forgive_annotations(child)


def _is_safe(annotation: ast.expr) -> bool:
    names = [node.id for node in ast.walk(annotation) if isinstance(node, ast.Name)]
    return isinstance(annotation, ast.Starred) or all(hasattr(builtins, name) for name in names)


def annotation(text: str) -> Any:
    """The value of an annotation, or its text if it has none yet. A host makes it built in."""
    frame = sys._getframe(1)
    try:
        return eval(text, frame.f_globals, frame.f_locals)
    except (NameError, TypeError, AttributeError):
        return text
