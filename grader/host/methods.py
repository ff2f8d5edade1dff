"""Detects whether an attribute that the student's code reads is a library's method.

An exercise's rules may require or forbid a method such as `list.count`. In `thing.count`, the
syntax alone cannot tell that method from a student's field with the same name. So the value is
inspected while the code runs.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Collection, Mapping
from types import BuiltinMethodType, FunctionType, MethodDescriptorType, MethodType
from typing import Any

_ROUTINES = (BuiltinMethodType, MethodDescriptorType, MethodType, FunctionType)


def attribute_read(node: ast.AST) -> str:
    """Return the attribute name that an expression reads with a dot or `getattr`, or else ""."""
    match node:
        case ast.Attribute(_, name, ast.Load()):
            return name
        case ast.Call(ast.Name("getattr"), [_, ast.Constant(str(name)), *_]):
            return name
    return ""


class WatchAttributes(ast.NodeTransformer):
    """Rewrites `thing.count` as `__watched__(thing.count, "count", line)`, for the given names.

    While the code runs, `__watched__` tells the judge if the value is a library's method, which an
    exercise's rules may require or forbid.
    """

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern):  # A `match` pattern cannot contain a call.
            return node
        self.generic_visit(node)
        if not (isinstance(node, ast.expr) and (name := attribute_read(node)) in self._names):
            return node
        arguments = [node, ast.Constant(name), ast.Constant(node.lineno)]
        call = ast.Call(ast.Name("__watched__", ast.Load()), arguments, [])
        return ast.fix_missing_locations(ast.copy_location(call, node))


def report_methods(files: Mapping[str, str], top: str, send: Callable[[list[Any]], None]) -> None:
    """Install the builtin `__watched__`, which tells the judge when a library's method is used.

    The student's code has been rewritten to pass it each attribute whose name is in the exercise's
    rules. `files` maps the path of each of the student's modules to its name. Code under the folder
    `top` does not count as a library.
    """
    reported: set[tuple[str, int, str]] = set()

    def watched(value: Any, name: str, line: int) -> Any:
        if isinstance(value, _ROUTINES) and getattr(value, "__name__", "") == name:
            module = sys.modules.get(getattr(value, "__module__", None) or "builtins")
            is_own = str(getattr(module, "__file__", "")).startswith(top)
            place = files.get(sys._getframe(1).f_code.co_filename, ""), line, name
            if module and not is_own and place not in reported:
                reported.add(place)
                send(["method", *place])
        return value

    vars(builtins)["__watched__"] = watched
