"""Edits that keep only a part of an expression, such as `x` in place of `f(x)` or of `x + 1`."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.nodes import literal_number, precedence_of
from grader.feedback.suspects.topics import EditTopic


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits that remove the outermost operation from a computed value."""

    def keep(topic: EditTopic, cost: float, *parts: ast.expr) -> Iterator[CodeEdit]:
        for part in parts:
            yield code.replace(topic, cost, node, code.text_of(part), precedence_of(part))

    if not code.is_value(node):
        return
    match node:
        case ast.BinOp(left, _, right):
            operands = [each for each in (left, right) if not literal_number(each)]
            yield from keep("arithmetic", 2.2, *operands)
        case ast.BoolOp(operator, clauses):
            separator = " or " if isinstance(operator, ast.Or) else " and "
            for kept in combinations(clauses, len(clauses) - 1):
                text = separator.join(code.text_of(each, precedence_of(node)) for each in kept)
                yield code.replace("condition", 2.4, node, text, precedence_of(node))
        case ast.Call(ast.Name("print"), [value]):
            yield from keep("printed", 1.0, value)
        case ast.Call(ast.Name(name), [first, *_]) if name not in ("min", "max"):
            yield from keep("choice", 3.6 if name in code.functions else 2.6, first)
        case ast.Subscript(value, ast.Slice()):
            yield from keep("range", 1.8, value)
