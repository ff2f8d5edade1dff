"""Edits that replace a name with that of another variable, function, attribute or method."""

import ast
import builtins
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.questions import EditTopic

_CONFUSABLE_NAMES = [
    ("min", "max"),
    ("any", "all"),
    ("sorted", "reversed", "list"),
    ("list", "tuple", "set"),
    ("int", "float", "round"),
    ("floor", "ceil"),
    ("log", "log2", "log10"),
    ("append", "extend", "add"),
    ("sort", "reverse"),
    ("pop", "remove", "index"),
    ("count", "index"),
    ("find", "rfind"),
    ("lower", "upper"),
    ("strip", "lstrip", "rstrip"),
    ("keys", "values", "items"),
    ("startswith", "endswith"),
    ("pop", "popleft"),
    ("sum", "len", "max"),
    ("sum", "mean"),
    ("MAX", "MIN"),
    ("winner", "evaluate", "to_move"),
    ("true", "True"),
    ("false", "False"),
    ("none", "None"),
]
"""Sets of names that learners confuse with each other."""


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits that replace a name, or the name of an attribute, with another."""
    if isinstance(node, ast.Name):
        yield from _replace_name(code, node)
    elif isinstance(node, ast.Attribute):
        yield from _replace_attribute(code, node)


def _confused_with(name: str) -> list[str]:
    """Return the names that a learner might have meant in place of this one."""
    others = [other for names in _CONFUSABLE_NAMES if name in names for other in names]
    return [other for other in dict.fromkeys(others) if other != name]


def _replace_name(code: EditableFile, node: ast.Name) -> Iterator[CodeEdit]:
    is_undefined = code.is_undefined(node)
    is_called = getattr(code.parent[node], "func", None) is node
    if is_called or node.id in code.functions:
        yield from _use_other_function(code, node, is_undefined)
    else:
        yield from _use_other_variable(code, node, is_undefined)

    for name in _confused_with(node.id):
        if not (hasattr(builtins, name) or name.isupper()):
            continue  # The name is a method, or would need an import.
        if is_undefined:
            yield code.replace("undefined", 0.0, node, name)
        else:
            cost = 1.2 if name.lower() in ("min", "max", "any", "all") else 3.0
            yield code.replace("choice", cost, node, name)

    if _is_class_in_isinstance(code, node):
        if node.id in ("list", "tuple"):
            yield code.replace("none", 1.5, node, "(list, tuple)")
        elif node.id in ("int", "float"):
            yield code.replace("none", 1.5, node, "(int, float)")


def _use_other_function(
    code: EditableFile, node: ast.Name, is_undefined: bool
) -> Iterator[CodeEdit]:
    """Yield edits that call another of the file's functions, with as many parameters.

    An undefined name may be replaced by any function.
    """
    current = code.functions.get(node.id)
    for name, other in code.functions.items():
        if name == node.id:
            continue
        if is_undefined:
            yield code.replace("undefined", 0.5, node, name)
        elif current and len(current.args.args) == len(other.args.args):
            yield code.replace("choice", 2.0, node, name)


def _use_other_variable(
    code: EditableFile, node: ast.Name, is_undefined: bool
) -> Iterator[CodeEdit]:
    """Yield edits that replace a name with another variable that is in scope.

    A variable that held the same kind of value, such as a number, is ranked as the likelier fix.
    """
    topic: EditTopic = "undefined" if is_undefined else "name"
    kinds = code.kinds_of(node) - {"none"}
    for name in code.variables_at(node):
        if name == node.id:
            continue
        if is_undefined:
            cost = 0.5
        else:
            cost = 2.7 if not kinds or code.may_be(name, *kinds) else 5.0
            if {name, node.id} == {"alpha", "beta"}:
                cost -= 1.4
        if isinstance(node.ctx, ast.Store):
            cost += 0.8
        yield code.replace(topic, cost, node, name)


def _is_class_in_isinstance(code: EditableFile, node: ast.Name) -> bool:
    match code.parent[node]:
        case ast.Call(ast.Name("isinstance"), [_, tested_class]):
            return tested_class is node
    return False


def _replace_attribute(code: EditableFile, node: ast.Attribute) -> Iterator[CodeEdit]:
    """Yield edits that use another attribute or method, or add a method's forgotten `()`."""
    end = code.span(node)[1]
    start = end - len(node.attr)
    for name in _confused_with(node.attr):
        yield code.edit("choice", 2.2, node, (start, end, name))

    attributes = _assigned_attributes(code)
    methods = [
        name
        for name, function in code.functions.items()
        if isinstance(code.parent[function], ast.ClassDef)
    ]
    similar = attributes if node.attr in attributes else methods
    if node.attr in similar:
        for name in similar:
            if name != node.attr:
                yield code.edit("name", 3.0, node, (start, end, name))

    if code.is_value(node) and node.attr not in attributes:
        yield code.replace("choice", 2.8, node, f"{code.text_of(node)}()")


def _assigned_attributes(code: EditableFile) -> list[str]:
    """Return the name of each attribute that the file assigns to, as in `self.total = 0`."""
    names = (
        node.attr
        for node in code.parent
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    )
    return list(dict.fromkeys(names))
