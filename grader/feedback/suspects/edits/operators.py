"""Edits of an operator: replace it, swap its operands, or put parentheses around them."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.nodes import ATOM, precedence_of
from grader.feedback.suspects.topics import EditTopic

OTHER_OPERATORS = {
    "<": {"<=": 0.8, ">": 1.4, ">=": 2.8, "==": 3.2, "!=": 2.0},
    "<=": {"<": 0.8, ">=": 1.4, ">": 2.8, "==": 1.6, "!=": 4.0},
    ">": {">=": 0.8, "<": 1.4, "<=": 2.8, "==": 3.2, "!=": 2.4},
    ">=": {">": 0.8, "<=": 1.4, "<": 2.8, "==": 1.6, "!=": 3.5},
    "==": {"!=": 1.8, "<=": 2.0, ">=": 2.0, "<": 3.2, ">": 3.2, "in": 4.0},
    "!=": {"==": 1.8, "<": 3.0, ">": 3.0, "not in": 3.0},
    "is": {"==": 1.0, "is not": 2.2},
    "is not": {"!=": 1.0, "is": 2.2},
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
    "&": {"and": 1.0},
    "|": {"or": 1.0},
}
"""For each operator: the operators that the student may have meant, each with its cost."""


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits of a comparison, of `and` and `or`, or of arithmetic."""
    match node:
        case ast.Compare(left, _, others):
            yield from _compare_items(code, node)
            yield from _replace_operators(code, "comparison", node, [left, *others])
        case ast.BoolOp(_, operands):
            yield from _add_parentheses(code, node, operands)
            yield from _replace_operators(code, "condition", node, operands)
        case ast.BinOp(left, operator, right):
            yield from _add_parentheses(code, node, [left, right])
            is_numeric = code.kinds_of(node) <= {"number"}
            is_commutative = is_numeric and isinstance(operator, (ast.Add, ast.Mult))
            if not is_commutative:
                yield code.swap("arithmetic", 3.0, left, right)
            yield from _replace_operators(code, "arithmetic", node, [left, right])


def _replace_operators(
    code: EditableFile, topic: EditTopic, node: ast.expr, operands: list[ast.expr]
) -> Iterator[CodeEdit]:
    """Yield edits that replace the operator between two neighbouring operands with another."""
    for left, right in pairwise(operands):
        start, end = code.operator_span(left, right)
        operator = " ".join(code.text[start:end].split())
        for new, cost in OTHER_OPERATORS.get(operator, {}).items():
            needs_spaces = new[0].isalpha() and code.text[start - 1] != " "
            cost += _extra_cost(code, operator, new, left, right)
            text = f" {new} " if needs_spaces else new
            is_identity = operator.startswith("is") and "=" in new
            edit = code.edit("identity" if is_identity else topic, cost, node, (start, end, text))
            yield edit._replace(line=left.lineno)


def _extra_cost(code: EditableFile, old: str, new: str, left: ast.expr, right: ast.expr) -> float:
    """Return what to add to the cost of an operator's edit that would more likely hide a bug.

    A strict comparison with alpha or beta makes a search prune and reuse less, so that a bug
    elsewhere may no longer show. And `!=` with one of several labels exchanges two of them.
    """
    names = {code.text_of(each).rpartition(".")[2].lower() for each in (left, right)}
    if old == f"{new}=" and (names & {"alpha", "beta"} or names == {"a", "b"}):
        return 1.8
    if (old, new, code.text_of(right)) == ("==", "!=", "0"):
        return 1.0  # A base case that is turned round would end every recursion at once.
    is_label = isinstance(right, ast.Constant) and type(right.value) is str and len(right.value) > 1
    return 1.5 if is_label and (old, new) == ("==", "!=") else 0


def _add_parentheses(
    code: EditableFile, node: ast.expr, operands: list[ast.expr]
) -> Iterator[CodeEdit]:
    """Yield edits that add forgotten parentheses, so that `a + b / 2` becomes `(a + b) / 2`."""
    for left, right in pairwise(operands):
        for first, last in ((_operands_of(left)[-1], right), (left, _operands_of(right)[0])):
            split = left if last is right else right  # The new parentheses cut through this one.
            if (first, last) != (left, right) and precedence_of(split) > precedence_of(node):
                start, end = code.span(first)[0], code.span(last)[1]
                yield code.edit("grouping", 1.5, node, (start, start, "("), (end, end, ")"))


def _operands_of(node: ast.expr) -> list[ast.expr]:
    """Return the operands of a binary or boolean operation. Any other node is its own operand."""
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    return node.values if isinstance(node, ast.BoolOp) else [node]


def _compare_items(code: EditableFile, node: ast.Compare) -> Iterator[CodeEdit]:
    """Yield edits that compare one item of each side, so that `a < b` becomes `a[1] < b[1]`."""
    left, right = node.left, node.comparators[0]
    if len(node.ops) == 1 and code.may_be(left, "sequence") and code.may_be(right, "sequence"):
        for index in (1, 0):
            indexed = [
                (*code.span(operand), f"{code.text_of(operand, ATOM)}[{index}]")
                for operand in (left, right)
            ]
            yield code.edit("shape", 2.8, node, *indexed)
