"""Sees whether an attribute that a rule names, such as `thing.count`, is a library's method.

Syntax cannot tell that from a field of the same name. So the value is looked at as the code runs.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Collection, Mapping
from types import BuiltinMethodType, FunctionType, MethodDescriptorType, MethodType
from typing import Any

_ROUTINES = (BuiltinMethodType, MethodDescriptorType, MethodType, FunctionType)


def attribute_read(node: ast.AST) -> str:
    """The attribute that an expression reads, after a dot or through `getattr`. Else ""."""
    match node:
        case ast.Attribute(_, name, ast.Load()):
            return name
        case ast.Call(ast.Name("getattr"), [_, ast.Constant(str(name)), *_]):
            return name
    return ""


class WatchAttributes(ast.NodeTransformer):
    """Turns `thing.count` into `__watched__(thing.count, "count", line)`."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern):  # No call can stand in one.
            return node
        self.generic_visit(node)
        if not (isinstance(node, ast.expr) and (name := attribute_read(node)) in self._names):
            return node
        arguments = [node, ast.Constant(name), ast.Constant(node.lineno)]
        call = ast.Call(ast.Name("__watched__", ast.Load()), arguments, [])
        return ast.fix_missing_locations(ast.copy_location(call, node))


def report_methods(files: Mapping[str, str], top: str, send: Callable[[list[Any]], None]) -> None:
    """`files` has the student's modules by path. What is defined under `top` is no library's."""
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
