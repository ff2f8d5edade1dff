"""Edits for a variable that recursive calls share, although each call should have its own.

The typical bug is a global `best_move` that deeper calls overwrite.
"""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.nodes import FunctionNode, nodes_in, parameters_of


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield the edits of an assignment to an attribute, a global or a nonlocal, in a function."""
    function = code.function_of(statement)
    if function and isinstance(statement, (ast.Global, ast.Nonlocal)):
        # The declaration itself never runs, so the edit counts as one of the whole function.
        keyword, names = code.text_of(statement).split()[0], statement.names
        others = ([other for other in names if other != name] for name in names)
        for kept in dict.fromkeys(["", *map(", ".join, others)]):
            text = f"{keyword} {kept}" if kept else "pass"
            yield code.replace("global", 1.4, statement, text)._replace(statement=function)
    if function and code.indent_of(statement) and _shared_target(code, function, statement):
        yield from _assign_only_at_root(code, function, statement)
        yield from _restore_after_recursion(code, function, statement)


def _shared_target(code: EditableFile, function: FunctionNode, statement: ast.AST) -> str:
    """Return the attribute, global or nonlocal that a statement assigns to, or "" if none."""
    declarations = (each for each in function.body if isinstance(each, (ast.Global, ast.Nonlocal)))
    match statement:
        case ast.Assign([ast.Attribute(ast.Name()) as target]):
            return code.text_of(target)
        case ast.Assign([ast.Name(name)]) if any(name in each.names for each in declarations):
            return name
    return ""


def _assign_only_at_root(
    code: EditableFile, function: FunctionNode, statement: ast.stmt
) -> Iterator[CodeEdit]:
    """Yield edits that run the assignment only in the outermost call, as in `if depth == 0:`."""
    depths = [name for name in parameters_of(function) if "number" in code.kinds_of(name)]
    root_depths = ["0", *code.variables_holding_only("number", function)]
    for depth in depths:
        for root_depth in root_depths:
            if root_depth != depth:
                text = f"if {depth} == {root_depth}: {code.text_of(statement)}"
                yield code.replace("shared", 2.0, statement, text)


def _restore_after_recursion(
    code: EditableFile, function: FunctionNode, statement: ast.stmt
) -> Iterator[CodeEdit]:
    """Yield an edit that saves some variables before each recursive call, and restores them after.

    They are the attributes, globals and nonlocals that the function assigns to. This is not a small
    edit, so it counts as changing three places in the program, and the report is less sure of its
    line. But it shows the cause of the bug.
    """
    group = _recursive_with(code, function)
    body = [each for each in code.statements if code.function_of(each) in group]
    targets = {_shared_target(code, code.function_of(each) or function, each) for each in body}
    names = ", ".join(sorted(targets - {""}))
    replacements = []
    for each in body:
        is_simple = isinstance(each, (ast.Assign, ast.Expr)) and code.indent_of(each)
        if is_simple and any(_calls(code, each, callee) for callee in group):
            start, end = code.span(each)
            replacements.append((start, start, f"kept_ = {names}; "))
            replacements.append((end, end, f"; {names} = kept_"))
    if replacements:
        yield code.edit("shared", 2.6, statement, *replacements)._replace(place_count=3)


def _recursive_with(code: EditableFile, function: FunctionNode) -> list[FunctionNode]:
    """Return a function and those that both call it and are called by it."""
    return [
        other
        for other in code.functions.values()
        if other is function or (_calls(code, other, function) and _calls(code, function, other))
    ]


def _calls(code: EditableFile, statement: ast.stmt, function: FunctionNode) -> bool:
    """Return whether a statement calls a function or method that has this function's name."""
    calls = (node for node in nodes_in(statement) if isinstance(node, ast.Call))
    return any(code.text_of(call.func).rpartition(".")[2] == function.name for call in calls)
