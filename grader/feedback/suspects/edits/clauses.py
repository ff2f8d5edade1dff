"""Lists the clauses that a learner may have forgotten in a condition."""

import ast
import builtins
from collections.abc import Iterator
from functools import lru_cache

from grader.feedback.suspects.editable_file import EditableFile
from grader.feedback.suspects.edits.turns import games_and_states
from grader.feedback.suspects.nodes import (
    NOT,
    SUM,
    FunctionNode,
    names_in,
    nodes_in,
    parameters_of,
    precedence_of,
)

_MAX_BORROWED_CONDITIONS = 14


def forgotten_cases(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield conditions that learners often forget to test, written for the code at a node.

    They test for cases such as an empty list, None, zero, or a finished game. Each comes with a
    cost, which is higher if it is less likely to be the fix.
    """
    function, used = code.function_of(node), names_in(node)
    parameters = parameters_of(function) if function else []
    for name in code.variables_at(node):
        if name in used:
            cost = 3.8
        elif name in parameters:
            cost = 4.4
        else:
            cost = 5.2
        kinds = code.kinds_of(name)
        if kinds & {"sequence", "text", "truth"}:
            yield f"not {name}", cost
        if "none" in kinds:
            yield f"{name} is None", cost
        if "number" in kinds:
            yield f"{name} == 0", cost + 0.4
    own_text = code.text_of(node)
    for text in _borrowed_conditions(code, function):
        if text != own_text:
            yield text, 3.6
    for game, state in games_and_states(code, node):
        if state in parameters:
            yield f"not {game}.moves({state})", 2.6


def opposite_cases(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield the opposite of each of the `forgotten_cases`, with the same cost."""
    for clause, cost in forgotten_cases(code, node):
        if " == " in clause:
            yield clause.replace(" == ", " != "), cost
        elif clause.startswith("not "):
            yield clause.removeprefix("not "), cost
        else:
            yield f"not {clause}", cost


@lru_cache(maxsize=64)
def _borrowed_conditions(code: EditableFile, scope: FunctionNode | None) -> list[str]:
    """Return conditions and calls from anywhere in the file that would be valid in a function.

    Each is about one of that function's parameters.
    """
    if scope is None:
        return []
    parameters = parameters_of(scope)
    in_scope = {*code.variables_at(scope.body[0]), *code.functions, *vars(builtins)}
    found: list[str] = []
    for name, function in code.functions.items():
        if len(function.args.args) == 1 and code.kinds_of(f"{name}()") & {"truth", "none"}:
            found += (
                f"{name}({each})" for each in parameters if "truth" not in code.kinds_of(each)
            )
    for other in code.parent:
        if isinstance(other, ast.expr) and code.is_condition(other) and precedence_of(other) >= NOT:
            names = names_in(other)
            if names <= in_scope and not names.isdisjoint(parameters):
                found.append(code.text_of(other))
        elif isinstance(other, ast.Call) and other.args:
            is_method_call = isinstance(other.func, ast.Attribute)
            if is_method_call and names_in(other).issubset(parameters):
                found += (code.text_of(other), f"not {code.text_of(other)}")
    one_liners = [text for text in dict.fromkeys(found) if "\n" not in text]
    return one_liners[:_MAX_BORROWED_CONDITIONS]


def not_empty(code: EditableFile, condition: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield clauses which say that the equal squares in a condition are not just empty."""
    match condition:
        case ast.Compare(left, [ast.Eq(), *_]) | ast.BoolOp(ast.And(), [ast.Compare(left), *_]):
            compares_several = isinstance(condition, ast.BoolOp) or len(condition.ops) > 1
            for empty in code.empty_square_values:
                yield f"{code.text_of(left, SUM)} != {empty!r}", 0 if compares_several else 2


def not_too_large(code: EditableFile, condition: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield clauses which say that a move or an index in a condition is not too large."""
    for node in nodes_in(condition):
        match node:
            case ast.BinOp(ast.Name(whole), ast.Sub(), ast.Name() | ast.Constant() as part):
                yield f"{code.text_of(part)} <= {whole}", 0
            case ast.Subscript(ast.Name(whole), ast.Name() | ast.BinOp() as index):
                yield f"{code.text_of(index, SUM)} < len({whole})", 0


def not_negative(code: EditableFile, condition: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield a clause which says that no index in a condition is negative."""
    clauses = [
        f"{code.text_of(node.slice, SUM)} >= 0"
        for node in nodes_in(condition)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, (ast.BinOp, ast.Name))
    ]
    if clauses:
        yield " and ".join(dict.fromkeys(clauses)), 0
