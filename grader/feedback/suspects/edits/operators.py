"""Edits of an operator: replace it, swap its operands, or put parentheses around them."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.feedback.suspects.editable_file import ATOM, NOT, CodeEdit, EditableFile, precedence_of
from grader.feedback.suspects.questions import EditTopic

OTHER_OPERATORS = {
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
"""For each operator: the operators that the student may have meant, each with its cost."""


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits of a comparison, of `and` and `or`, of arithmetic, or of `a if c else b`."""
    match node:
        case ast.IfExp(_, if_true, if_false):
            yield code.swap("condition", 2.0, if_true, if_false)
        case ast.Compare(left, _, others):
            yield from _rewrite_comparison(code, node)
            yield from _replace_operators(code, "comparison", [left, *others])
        case ast.BoolOp(_, operands):
            yield from _add_parentheses(code, node, operands)
            yield from _replace_operators(code, "condition", operands)
        case ast.BinOp(left, operator, right):
            yield from _add_parentheses(code, node, [left, right])
            is_numeric = code.kinds_of(node) <= {"number"}
            is_commutative = is_numeric and isinstance(operator, (ast.Add, ast.Mult))
            if not is_commutative:
                yield code.swap("arithmetic", 3.0, left, right)
            yield from _replace_operators(code, "arithmetic", [left, right])


def _replace_operators(
    code: EditableFile, topic: EditTopic, operands: list[ast.expr]
) -> Iterator[CodeEdit]:
    """Yield edits that replace the operator between two neighbouring operands with another."""
    for left, right in pairwise(operands):
        start, end = code.operator_span(left, right)
        operator = " ".join(code.text[start:end].split())
        for new, cost in OTHER_OPERATORS.get(operator, {}).items():
            needs_spaces = new[0].isalpha() and code.text[start - 1] != " "
            yield code.edit(topic, cost, left, (start, end, f" {new} " if needs_spaces else new))


def _add_parentheses(
    code: EditableFile, node: ast.expr, operands: list[ast.expr]
) -> Iterator[CodeEdit]:
    """Yield edits that add forgotten parentheses, so that `a + b / 2` becomes `(a + b) / 2`."""
    for left, right in pairwise(operands):
        for first, last in ((_operands_of(left)[-1], right), (left, _operands_of(right)[0])):
            split = left if last is right else right  # The new parentheses cut through this one.
            if (first, last) != (left, right) and precedence_of(split) > precedence_of(node):
                start, end = code.span(first)[0], code.span(last)[1]
                yield code.edit("arithmetic", 1.5, first, (start, start, "("), (end, end, ")"))


def _operands_of(node: ast.expr) -> list[ast.expr]:
    """Return the operands of a binary or boolean operation. Any other node is its own operand."""
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    return node.values if isinstance(node, ast.BoolOp) else [node]


def _rewrite_comparison(code: EditableFile, node: ast.Compare) -> Iterator[CodeEdit]:
    """Yield edits that change what a comparison tests.

    `a < b` may become `a[1] < b[1]`, `type(x) == int` may become `isinstance(x, (int, float))`, and
    `x == []` may become `not x`.
    """
    left, right = node.left, node.comparators[0]
    if len(node.ops) == 1 and code.may_be(left, "sequence") and code.may_be(right, "sequence"):
        for index in (1, 0):
            indexed = [
                (*code.span(operand), f"{code.text_of(operand, ATOM)}[{index}]")
                for operand in (left, right)
            ]
            yield code.edit("shape", 2.8, node, *indexed)

    is_equality = isinstance(node.ops[0], (ast.Eq, ast.Is))
    match left, right:
        case ast.Call(ast.Name("type"), [value]), ast.Name(class_name):
            classes = "(int, float)" if class_name in ("int", "float") else "(list, tuple)"
            text = f"isinstance({code.text_of(value)}, {classes})"
            if is_equality:
                yield code.replace("none", 2.0, node, text)
            else:
                yield code.replace("none", 2.0, node, f"not {text}", NOT)
        case _, ast.List([]) | ast.Tuple([]) | ast.Constant(None | "" | False):
            text = code.text_of(left, NOT)
            yield code.replace("none", 1.8, node, f"not {text}" if is_equality else text, NOT)
