"""Edits for a variable that all the calls of a recursion share, and that each should have."""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import Edit, EditableFile, Function


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    function = code.function(statement)
    if function and code.indent(statement) and _shared_by(code, function, statement):
        yield from _only_at_the_root(code, function, statement)
        yield from _restored(code, function, statement)


def _shared_by(code: EditableFile, function: Function, statement: ast.AST) -> str:
    """The variable that a statement sets, if it outlasts the call."""
    declared = (each for each in function.body if isinstance(each, (ast.Global, ast.Nonlocal)))
    match statement:
        case ast.Assign([ast.Attribute(ast.Name()) as target]):
            return code.of(target)
        case ast.Assign([ast.Name(name)]) if any(name in each.names for each in declared):
            return name
    return ""


def _only_at_the_root(
    code: EditableFile, function: Function, statement: ast.stmt
) -> Iterator[Edit]:
    numbers = [each.arg for each in function.args.args if "number" in code.kinds(each.arg)]
    tops = ["0", *(name for name in code.names(function) if code.kinds(name) == {"number"})]
    for test in (f"{name} == {top}" for name in numbers for top in tops if top != name):
        yield code.swap("shared", 2.0, statement, f"if {test}: {code.of(statement)}")


def _restored(code: EditableFile, function: Function, statement: ast.stmt) -> Iterator[Edit]:
    """What each deeper call changes is put back. That is no small edit, but it shows the cause."""
    inside = [each for each in code.statements if code.function(each) is function]
    names = ", ".join(sorted({_shared_by(code, function, each) for each in inside} - {""}))
    splices = []
    for each in (e for e in inside if isinstance(e, ast.Assign) and code.indent(e)):
        called = (node.func for node in code.parts(each) if isinstance(node, ast.Call))
        if any(code.of(callee).rpartition(".")[2] == function.name for callee in called):
            start, end = code.span(each)
            splices += [(start, start, f"kept_ = {names}; "), (end, end, f"; {names} = kept_")]
    if splices:
        yield code.edit("shared", 2.6, statement, *splices)._replace(places=3)
