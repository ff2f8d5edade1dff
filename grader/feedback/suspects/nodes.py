"""Answers questions about single nodes of a syntax tree, such as an expression's precedence."""

import ast
from collections.abc import Iterator
from functools import lru_cache

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
LoopNode = ast.For | ast.While

# The levels of operator precedence, from the lowest to the highest.
ANY, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
_PRECEDENCE: dict[type, int] = {
    **dict.fromkeys((ast.Add, ast.Sub), SUM),
    **dict.fromkeys((ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult), PRODUCT),
    **{ast.Or: OR, ast.And: AND, ast.Not: NOT, ast.USub: SIGN, ast.UAdd: SIGN, ast.Pow: POWER},
}


@lru_cache(maxsize=256)
def nodes_in(node: ast.AST) -> tuple[ast.AST, ...]:
    """Return a node and all the nodes inside it. Many edits ask this about the same function."""
    return tuple(ast.walk(node))


def own_expressions(statement: ast.stmt) -> Iterator[ast.expr]:
    """Yield the expressions that belong to a statement itself. See `expressions_of`."""
    queue: list[ast.AST] = [statement]
    for node in queue:
        if isinstance(node, ast.expr):
            yield node
        if isinstance(node, ast.JoinedStr):
            continue
        annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.stmt) and child not in annotations:
                queue.append(child)


def precedence_of(node: ast.AST) -> int:
    """Return the precedence of an expression's outermost operator, or ATOM if it has none."""
    match node:
        case ast.BinOp(_, operator) | ast.BoolOp(operator) | ast.UnaryOp(operator):
            return _PRECEDENCE.get(type(operator), COMPARISON)
        case ast.Compare():
            return COMPARISON
    return ANY if isinstance(node, (ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Yield)) else ATOM


def precedence_needed(node: ast.AST, parent: ast.AST | None) -> int:
    """Return the lowest precedence that needs no parentheses in this node's position."""
    match parent:
        case ast.Attribute() | ast.Starred() | ast.Await():
            return ATOM
        case ast.Subscript(value) | ast.Call(value):
            return ATOM if value is node else ANY
        case ast.BinOp(left):
            return precedence_of(parent) if left is node else precedence_of(parent) + 1
        case ast.Compare():
            return SUM
        case ast.BoolOp() | ast.UnaryOp():
            return precedence_of(parent)
    return OR if isinstance(parent, (ast.IfExp, ast.comprehension)) else ANY


def literal_number(node: ast.AST) -> int | float | None:
    """Return the value of a number literal such as `3` or `-0.5`, or None for any other node."""
    match node:
        case ast.Constant(int(value) | float(value)) if type(value) is not bool:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant() as operand):
            number = literal_number(operand)
            return -number if number else number  # Zero keeps its sign, so there is no -0.0.
    return None


def names_in(node: ast.AST) -> set[str]:
    """Return the names of all the variables and functions that appear anywhere in a node."""
    return {each.id for each in nodes_in(node) if isinstance(each, ast.Name)}


def parameters_of(function: FunctionNode) -> list[str]:
    """Return the names of a function's ordinary parameters, without `*args` and the like."""
    return [each.arg for each in function.args.args]
