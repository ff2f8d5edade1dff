"""Whether a function takes a number or a sequence, judged by what it does with it."""

import ast
from collections.abc import Iterator

_ON_SEQUENCES = ("len", "list", "tuple", "enumerate")


def used_as(tree: ast.Module, function: str) -> set[str]:
    """What the first parameter is treated as: "number", "sequence", both or neither."""
    for node in reversed(tree.body):
        if isinstance(node, ast.FunctionDef) and node.name == function and node.args.args:
            first = node.args.args[0].arg
            uses = (use for each in ast.walk(node) for use in _uses(each))
            return {kind for kind, value in uses if getattr(value, "id", None) == first}
    return set()


def _uses(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    match node:
        case ast.BinOp(value, ast.Sub() | ast.Mod() | ast.FloorDiv() | ast.BitAnd()):
            yield "number", value
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
            yield from (("number", left), ("number", right))
        case ast.Subscript(value) | ast.Attribute(value) | ast.Compare(_, [ast.In()], [value]):
            yield "sequence", value
        case ast.For(_, value) | ast.comprehension(_, value):
            yield "sequence", value
        case ast.Call(ast.Name(name), [value, *_]) if name in _ON_SEQUENCES:
            yield "sequence", value
