"""Edits of a condition: negate it, make it an explicit comparison, or add a clause to it."""

import ast
import builtins
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import (
    AND,
    COMPARISON,
    NOT,
    OR,
    SUM,
    CodeEdit,
    EditableFile,
    names_in,
    parameters_of,
    precedence_of,
)

_MAX_BORROWED_CONDITIONS = 14


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits of an expression that is used as a condition. Yield none for any other."""
    if not code.is_condition(node):
        return
    is_negated = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    tested = node.operand if isinstance(node, ast.UnaryOp) and is_negated else node

    # `if x:` may need to be `if x is not None:` or `if x > 0:`.
    is_simple = isinstance(tested, (ast.Name, ast.Call, ast.Subscript, ast.Attribute))
    if is_simple and code.kinds_of(tested) != {"truth"}:
        text = code.text_of(tested, SUM)
        none_test = f"{text} is None" if is_negated else f"{text} is not None"
        yield code.replace("none", 1.8, node, none_test, NOT)
        if code.may_be(tested, "number"):
            for comparison in ("== 1", "== -1", "> 0", "< 0"):
                yield code.replace("none", 2.8, node, f"{text} {comparison}", COMPARISON)

    if not is_negated and not isinstance(node, ast.Compare):
        yield code.replace("condition", 2.2, node, f"not {code.text_of(node, NOT)}", NOT)

    match node:  # `x == 1 or 2` is meant as `x in (1, 2)`.
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [first]), *others]):
            choices = ", ".join(code.text_of(each) for each in (first, *others))
            text = f"{code.text_of(left, SUM)} in ({choices})"
            yield code.replace("condition", 1.5, node, text, NOT)

    if not isinstance(code.parent[node], ast.BoolOp):
        yield from _add_clause(code, node)


def _add_clause(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield edits that put another clause before a condition, joined with `or` or with `and`."""
    after_or, after_and = code.text_of(node, OR), code.text_of(node, AND)
    for clause, cost in forgotten_cases(code, node):
        yield code.replace("condition", cost, node, f"{clause} or {after_or}", OR)
        text = f"{_opposite(clause)} and {after_and}"
        yield code.replace("condition", cost + 0.3, node, text, AND)
    for clause, cost in _guards(code, node):
        yield code.replace("condition", cost, node, f"{clause} and {after_and}", AND)


def _opposite(clause: str) -> str:
    if " == " in clause:
        return clause.replace(" == ", " != ")
    if clause.startswith("not "):
        return clause.removeprefix("not ")
    return f"not {clause}"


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
    for text in _borrowed_conditions(code, node, parameters):
        yield text, 3.6


def _borrowed_conditions(code: EditableFile, node: ast.AST, parameters: list[str]) -> list[str]:
    """Return conditions and calls from elsewhere in the file that would also be valid at a node.

    `parameters` are those of the function around the node. Each condition is about one of them.
    """
    in_scope = {*code.variables_at(node), *code.functions, *vars(builtins)}
    found: list[str] = []
    for name, function in code.functions.items():
        if len(function.args.args) == 1 and code.kinds_of(f"{name}()") & {"truth", "none"}:
            found += (
                f"{name}({each})" for each in parameters if "truth" not in code.kinds_of(each)
            )
    for other in code.parent:
        if isinstance(other, ast.expr) and code.is_condition(other) and precedence_of(other) >= NOT:
            names = names_in(other)
            if names <= in_scope and not names.isdisjoint(parameters) and other is not node:
                found.append(code.text_of(other))
        elif isinstance(other, ast.Call) and other.args:
            is_method_call = isinstance(other.func, ast.Attribute)
            if is_method_call and names_in(other).issubset(parameters):
                found += (code.text_of(other), f"not {code.text_of(other)}")
    one_liners = [text for text in dict.fromkeys(found) if "\n" not in text]
    return one_liners[:_MAX_BORROWED_CONDITIONS]


def _guards(code: EditableFile, condition: ast.expr) -> Iterator[tuple[str, float]]:
    """Yield clauses that a student may have forgotten to put before a condition, with `and`.

    They say that equal squares of a board are not just empty, that a move is not too large, or that
    an index is in range. Each comes with a cost, which is higher if it is less likely to be the
    fix.
    """
    match condition:
        case ast.Compare(left, [ast.Eq(), *_]) | ast.BoolOp(ast.And(), [ast.Compare(left), *_]):
            compares_several = isinstance(condition, ast.BoolOp) or len(condition.ops) > 1
            for empty in code.empty_square_values:
                yield f"{code.text_of(left, SUM)} != {empty!r}", 1.6 if compares_several else 3.6
    not_negative = []
    for node in ast.walk(condition):
        match node:
            case ast.BinOp(ast.Name(whole), ast.Sub(), ast.Name() | ast.Constant() as part):
                yield f"{code.text_of(part)} <= {whole}", 3.6
            case ast.Subscript(ast.Name(whole), ast.Name() | ast.BinOp() as index):
                yield f"{code.text_of(index, SUM)} < len({whole})", 3.6
        if isinstance(node, ast.Subscript) and isinstance(node.slice, (ast.BinOp, ast.Name)):
            not_negative.append(f"{code.text_of(node.slice, SUM)} >= 0")
    if not_negative:  # A negative index raises no error: Python counts it from the end.
        yield " and ".join(dict.fromkeys(not_negative)), 2.4
