"""Edits that replace a name with that of another variable, function, attribute or method."""

import ast
import builtins
from collections.abc import Iterator

from grader.errors import nearest
from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.edits.turns import GAME_METHODS
from grader.feedback.suspects.nodes import LoopNode, parameters_of
from grader.feedback.suspects.topics import EditTopic

_CONFUSABLE_NAMES = [
    ("min", "max"),
    ("any", "all"),
    ("sorted", "reversed", "list"),
    ("list", "tuple", "set"),
    ("int", "float", "round"),
    ("floor", "ceil"),
    ("log", "log2", "log10"),
    ("append", "extend", "add", "push"),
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
    ("null", "None"),
]
"""Sets of names that learners confuse with each other."""
_COMMON_BUILTINS = (
    "list", "len", "range", "sorted", "max", "min", "isinstance", "enumerate", "float", "int",
    "True", "False", "None",
)  # fmt: skip
_MIN_SIMILARITY = 0.6
_COMMON_METHODS = frozenset(
    name for kind in (list, dict, set, str) for name in vars(kind) if not name.startswith("_")
).union(GAME_METHODS)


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

    if is_undefined:
        for builtin in _COMMON_BUILTINS:
            if node.id.startswith(builtin) or nearest(node.id, [builtin]):
                yield code.replace("undefined", 0.3, node, builtin)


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
    is_left_over = _is_left_over_from_loop(code, node)
    if _overwrites_loop_variable(code, node):
        yield code.replace("overwritten", 1.2, node, "_")
    for name in code.variables_at(node):
        if name == node.id:
            continue
        if is_undefined:
            cost = 0.5
        else:
            cost = 2.7 if not kinds or code.may_be(name, *kinds) else 5.0
            if {name, node.id} == {"alpha", "beta"} or is_left_over:
                cost -= 1.4
            elif name.isupper() and node.id.isupper():  # Two constants, such as WIN and LOSS.
                cost -= 1.0
        if isinstance(node.ctx, ast.Store):
            cost += 0.8
        yield code.replace(topic, cost, node, name)


def _loops_around(code: EditableFile, node: ast.AST) -> set[LoopNode]:
    return {each for each in code.ancestors(node) if isinstance(each, LoopNode)}


def _is_left_over_from_loop(code: EditableFile, node: ast.Name) -> bool:
    """Return whether a variable is read after the loops in which alone it is set."""
    function, around = code.function_of(node), _loops_around(code, node)
    if not function or node.id in parameters_of(function):
        return False
    targets = [each for each in code.assigned_names[node.id] if code.function_of(each) is function]
    return bool(targets) and all(_loops_around(code, each) - around for each in targets)


def _overwrites_loop_variable(code: EditableFile, node: ast.Name) -> bool:
    """Return whether a name is one target of `a, b = ...`, and the variable of a loop around it."""
    if not (isinstance(node.ctx, ast.Store) and isinstance(code.parent[node], ast.Tuple)):
        return False
    loops = (each for each in _loops_around(code, node) if isinstance(each, ast.For))
    return any(getattr(each.target, "id", "") == node.id for each in loops)


def _replace_attribute(code: EditableFile, node: ast.Attribute) -> Iterator[CodeEdit]:
    """Yield edits that use another attribute or method."""
    end = code.span(node)[1]
    start = end - len(node.attr)
    for name in _confused_with(node.attr):
        yield code.edit("choice", 2.2, node, (start, end, name))

    attributes = code.assigned_attributes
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
    known = [*attributes, *methods, *sorted(_COMMON_METHODS)]
    if node.attr in code.unset_names and (meant := nearest(node.attr, known, _MIN_SIMILARITY)):
        yield code.edit("choice", 0.5, node, (start, end, meant))
