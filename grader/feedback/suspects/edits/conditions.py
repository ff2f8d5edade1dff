"""Edits of a condition: negated, made exact, or given a further clause."""

import ast
import builtins
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import (
    AND,
    COMPARISON,
    NOT,
    OR,
    SUM,
    Edit,
    EditableFile,
    binding_of,
)


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    if not code.is_test(node):
        return
    inner = node.operand if isinstance(node, ast.UnaryOp) and type(node.op) is ast.Not else node
    if isinstance(inner, (ast.Name, ast.Call, ast.Subscript, ast.Attribute)):
        is_negated, text = inner is not node, code.of(inner, SUM)
        if code.kinds(inner) != {"truth"}:
            yield code.swap("none", 1.8, node, f"{text} is {'not ' * (not is_negated)}None", NOT)
            for test in ("== 1", "== -1", "> 0", "< 0") * code.may_be(inner, "number"):
                yield code.swap("none", 2.8, node, f"{text} {test}", COMPARISON)
    if not isinstance(inner, ast.Compare) and inner is node:
        yield code.swap("condition", 2.2, node, f"not {code.of(node, NOT)}", NOT)
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [first]), *others]):
            choices = ", ".join(code.of(each) for each in (first, *others))
            yield code.swap("condition", 1.5, node, f"{code.of(left, SUM)} in ({choices})", NOT)
    if isinstance(code.parent[node], ast.BoolOp):
        return
    for clause, cost in further_conditions(code, node):
        yield code.swap("condition", cost, node, f"{clause} or {code.of(node, OR)}", OR)
        opposite = clause[4:] if clause.startswith("not ") else f"not {clause}"
        opposite = clause.replace(" == ", " != ") if " == " in clause else opposite
        yield code.swap("condition", cost + 0.3, node, f"{opposite} and {code.of(node, AND)}", AND)
    for clause, cost in _bounds(code, node):
        yield code.swap("condition", cost, node, f"{clause} and {code.of(node, AND)}", AND)


def further_conditions(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Cases that are often forgotten: nothing is left, or the game is over."""
    function, used = code.function(node), {n.id for n in ast.walk(node) if type(n) is ast.Name}
    parameters = [each.arg for each in function.args.args] if function else []
    for name in code.names(node):
        cost = 3.8 if name in used else 4.4 if name in parameters else 5.2
        if code.kinds(name) & {"sequence", "text", "truth"}:
            yield f"not {name}", cost
        if "none" in code.kinds(name):
            yield f"{name} is None", cost
        if "number" in code.kinds(name):
            yield f"{name} == 0", cost + 0.4
    for text in _tests_to_borrow(code, node, parameters):
        yield text, 3.6


def _tests_to_borrow(code: EditableFile, node: ast.AST, parameters: list[str]) -> list[str]:
    """The file's own conditions, and calls of its own functions, that make sense here too."""
    known, found = {*code.names(node), *code.functions, *vars(builtins)}, list[str]()
    for name, function in code.functions.items():
        if len(function.args.args) == 1 and code.kinds(f"{name}()") & {"truth", "none"}:
            found += (f"{name}({each})" for each in parameters if not code.kinds(each) & {"truth"})
    for other in code.parent:
        if isinstance(other, ast.expr) and code.is_test(other) and binding_of(other) >= NOT:
            names = {each.id for each in ast.walk(other) if isinstance(each, ast.Name)}
            if names <= known and names & {*parameters} and other is not node:
                found.append(code.of(other))
        elif isinstance(other, ast.Call) and type(other.func) is ast.Attribute and other.args:
            names = {each.id for each in ast.walk(other) if isinstance(each, ast.Name)}
            if names <= {*parameters}:
                found += (code.of(other), f"not {code.of(other)}")
    return [text for text in dict.fromkeys(found) if "\n" not in text][:14]


def _bounds(code: EditableFile, test: ast.expr) -> Iterator[tuple[str, float]]:
    """What must hold first: that a move fits, or that the equal things are not just blanks."""
    match test:
        case ast.Compare(left, [ast.Eq(), *_]) | ast.BoolOp(ast.And(), [ast.Compare(left), *_]):
            cost = 1.6 if isinstance(test, ast.BoolOp) or len(test.ops) > 1 else 3.6
            yield from ((f"{code.of(left, SUM)} != {each!r}", cost) for each in code.blanks)
    computed = []
    for node in ast.walk(test):
        match node:
            case ast.BinOp(ast.Name(whole), ast.Sub(), ast.Name() | ast.Constant() as part):
                yield f"{code.of(part)} <= {whole}", 3.6
            case ast.Subscript(ast.Name(whole), ast.Name() | ast.BinOp() as index):
                yield f"{code.of(index, SUM)} < len({whole})", 3.6
        if isinstance(node, ast.Subscript) and isinstance(node.slice, (ast.BinOp, ast.Name)):
            computed.append(f"{code.of(node.slice, SUM)} >= 0")
    if computed:  # Python counts a negative index from the end.
        yield " and ".join(dict.fromkeys(computed)), 2.4
