"""Edits of an operator: another one, its operands exchanged, or brackets round them."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.feedback.suspects.editable_file import (
    ATOM,
    NOT,
    Edit,
    EditableFile,
    binding_of,
)
from grader.feedback.suspects.questions import Topic

OPERATORS = {
    "<": {"<=": 0.8, ">": 1.4, ">=": 2.8, "==": 3.2, "!=": 2.0},
    "<=": {"<": 0.8, ">=": 1.4, ">": 2.8, "==": 1.6, "!=": 4.0},
    ">": {">=": 0.8, "<": 1.4, "<=": 2.8, "==": 3.2, "!=": 2.4},
    ">=": {">": 0.8, "<=": 1.4, "<": 2.8, "==": 1.6, "!=": 3.5},
    "==": {"!=": 1.8, "<=": 2.0, ">=": 2.0, "<": 3.2, ">": 3.2, "in": 4.0},
    "!=": {"==": 1.8, "<": 3.0, ">": 3.0, "not in": 4.0},
    "is": {"==": 1.5, "is not": 2.2},
    "is not": {"!=": 1.5, "is": 2.2},
    "in": {"not in": 1.8, "==": 3.5},
    "not in": {"in": 1.8, "!=": 3.5},
    "and": {"or": 1.5},
    "or": {"and": 1.5},
    "+": {"-": 1.7, "*": 3.0},
    "-": {"+": 1.7},
    "*": {"+": 2.8, "/": 3.0, "**": 3.8},
    "/": {"//": 2.0, "*": 3.0},
    "//": {"/": 1.5, "%": 2.5},
    "%": {"//": 2.5},
    "**": {"*": 3.0},
    "^": {"**": 1.0},
}
"""What each operator is mistaken for, and at what cost."""


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    topic: Topic
    match node:
        case ast.IfExp(_, one, other):
            yield code.exchange("condition", 2.0, one, other)
            return
        case ast.Compare(left, _, others):
            topic, operands = "comparison", [left, *others]
            yield from _comparisons(code, node, operands)
        case ast.BoolOp(_, operands):
            topic = "condition"
            yield from _regroupings(code, node, operands)
        case ast.BinOp(left, operator, right):
            topic, operands = "arithmetic", [left, right]
            yield from _regroupings(code, node, operands)
            if not (isinstance(operator, (ast.Add, ast.Mult)) and code.kinds(node) <= {"number"}):
                yield code.exchange(topic, 3.0, left, right)
        case _:
            return
    for left, right in pairwise(operands):
        start, end = code.between(left, right)
        for new, cost in OPERATORS.get(" ".join(code.text[start:end].split()), {}).items():
            spaced = f" {new} " if new[0].isalpha() and code.text[start - 1] != " " else new
            yield code.edit(topic, cost, left, (start, end, spaced))


def _regroupings(code: EditableFile, node: ast.expr, operands: list[ast.expr]) -> Iterator[Edit]:
    """Brackets that are missing, as in `a + b / 2`."""
    for left, right in pairwise(operands):
        for first, last in ((_outer(left, -1), right), (left, _outer(right, 0))):
            tight = left if last is right else right
            if (first, last) != (left, right) and binding_of(tight) > binding_of(node):
                start, end = code.span(first)[0], code.span(last)[1]
                yield code.edit("arithmetic", 1.5, first, (start, start, "("), (end, end, ")"))


def _outer(node: ast.expr, end: int) -> ast.expr:
    """Its first or last operand, or else itself."""
    operands = [node.left, node.right] if isinstance(node, ast.BinOp) else [node]
    return (node.values if isinstance(node, ast.BoolOp) else operands)[end]


def _comparisons(code: EditableFile, node: ast.Compare, operands: list[ast.expr]) -> Iterator[Edit]:
    left, right = operands[:2]
    if len(operands) == 2 and all(code.may_be(each, "sequence") for each in operands):
        for index in (1, 0):  # Whole pairs are compared, where only a part of each should be.
            both = [(*code.span(e), f"{code.of(e, ATOM)}[{index}]") for e in operands]
            yield code.edit("shape", 2.8, node, *both)
    is_equality = isinstance(node.ops[0], (ast.Eq, ast.Is))
    match left, right:
        case ast.Call(ast.Name("type"), [value]), ast.Name(kind):
            kinds = "(int, float)" if kind in ("int", "float") else "(list, tuple)"
            text = f"{'not ' * (not is_equality)}isinstance({code.of(value)}, {kinds})"
            yield code.swap("none", 2.0, node, text, ATOM if is_equality else NOT)
        case _, ast.List([]) | ast.Tuple([]) | ast.Constant(None | "" | False):
            text = f"{'not ' * is_equality}{code.of(left, NOT)}"
            yield code.swap("none", 1.8, node, text, NOT)
