"""Edits of a name: another variable, function, attribute or method."""

import ast
import builtins
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import (
    Edit,
    EditableFile,
)
from grader.feedback.suspects.questions import Topic

_CONFUSED = """
    min max | any all | sorted reversed list | list tuple set | int float round | floor ceil |
    log log2 log10 | append extend add | sort reverse | pop remove index | count index |
    find rfind | lower upper | strip lstrip rstrip | keys values items | startswith endswith |
    pop popleft | sum len max | sum mean | MAX MIN | winner evaluate to_move | true True |
    false False | none None
"""
_GROUPS = [group.split() for group in _CONFUSED.split("|")]


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    if isinstance(node, ast.Name):
        yield from _other_names(code, node)
    elif isinstance(node, ast.Attribute):
        yield from _other_attributes(code, node)


def _confused_with(name: str) -> list[str]:
    return [*dict.fromkeys(e for group in _GROUPS if name in group for e in group if e != name)]


def _other_names(code: EditableFile, node: ast.Name) -> Iterator[Edit]:
    is_undefined = code.is_undefined(node)
    topic: Topic = "undefined" if is_undefined else "name"
    if getattr(code.parent[node], "func", None) is node or node.id in code.functions:
        topic = "undefined" if is_undefined else "choice"
        own = code.functions.get(node.id)
        for name, other in code.functions.items():
            is_alike = own and len(own.args.args) == len(other.args.args)
            if name != node.id and (is_alike or is_undefined):
                yield code.swap(topic, 0.5 if is_undefined else 2.0, node, name)
    else:
        kinds = code.kinds(node) - {"none"}
        for name in (name for name in code.names(node) if name != node.id):
            is_alike = not kinds or code.may_be(name, *kinds)
            cost = 0.5 if is_undefined else 2.7 if is_alike else 5.0
            cost -= 1.4 * ({name, node.id} == {"alpha", "beta"} and not is_undefined)
            yield code.swap(topic, cost + 0.8 * isinstance(node.ctx, ast.Store), node, name)
    for name in _confused_with(node.id):
        if hasattr(builtins, name) or name.isupper():
            cost = 1.2 if name.lower() in ("min", "max", "any", "all") else 3.0
            yield code.swap(
                "choice" if topic == "name" else topic, cost * (not is_undefined), node, name
            )
    if node.id in ("int", "float", "list", "tuple") and _is_a_class_to_test_for(code, node):
        yield code.swap(
            "none", 1.5, node, "(list, tuple)" if node.id in ("list", "tuple") else "(int, float)"
        )


def _is_a_class_to_test_for(code: EditableFile, node: ast.Name) -> bool:
    match code.parent[node]:
        case ast.Call(ast.Name("isinstance"), [_, kind]):
            return kind is node
    return False


def _other_attributes(code: EditableFile, node: ast.Attribute) -> Iterator[Edit]:
    end = code.span(node)[1]
    start = end - len(node.attr)
    for name in _confused_with(node.attr):
        yield code.edit("choice", 2.2, node, (start, end, name))
    stored = (e for e in code.parent if type(e) is ast.Attribute and type(e.ctx) is ast.Store)
    own = [*dict.fromkeys(each.attr for each in stored)]
    methods = [n for n, f in code.functions.items() if type(code.parent[f]) is ast.ClassDef]
    for name in own if node.attr in own else methods if node.attr in methods else ():
        if name != node.attr:
            yield code.edit("name", 3.0, node, (start, end, name))
    if code.is_value(node) and node.attr not in own:
        yield code.swap("choice", 2.8, node, f"{code.of(node)}()")
