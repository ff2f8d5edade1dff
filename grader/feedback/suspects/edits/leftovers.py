"""Edits for a variable that still holds a value from an earlier call, or from a loop."""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.edits.insertions import body_of, first_step_of, insert_before
from grader.feedback.suspects.nodes import FunctionNode, LoopNode, nodes_in, parameters_of


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield the edits that give a variable a new value for each call, object or round."""
    if code.indent_of(statement) is None:
        return
    if isinstance(statement, FunctionNode) and (first := first_step_of(code, statement)):
        yield from _reset_outer_variable(code, statement, first)
        yield from _replace_mutable_default(code, statement, first)
        yield from _use_first_value_of_parameters(code, statement)
    elif isinstance(owner := code.parent[statement], ast.ClassDef):
        yield from _make_instance_attribute(code, statement, owner)
    elif isinstance(statement, LoopNode):
        yield from _reset_flag(code, statement)
    elif loop := next((e for e in code.ancestors(statement) if isinstance(e, ast.For)), None):
        yield from _change_parameter_for_one_round(code, statement, loop)


def _reset_outer_variable(
    code: EditableFile, function: FunctionNode, first: ast.stmt
) -> Iterator[CodeEdit]:
    """Yield edits that clear a collection, or zero a global, at the start of each call.

    The student is shown the line that first sets the variable.
    """
    parameters = parameters_of(function)
    is_top_level = not code.function_of(function)
    for name in code.variables_at(function):
        kinds = code.kinds_of(name)
        if kinds & {"table", "sequence"} and name not in parameters:
            edit = insert_before(code, "memory", 2.4, first, f"{name}.clear()")
        elif kinds & {"number", "truth"} and name.islower() and is_top_level:
            edit = insert_before(code, "memory", 3.4, first, f"global {name}", f"{name} = 0")
        else:
            continue
        scope = code.function_of(function)
        targets = (each for each in code.assigned_names[name] if code.function_of(each) is scope)
        if target := min(targets, key=lambda each: each.lineno, default=None):
            yield edit._replace(line=target.lineno, node=target)


def _replace_mutable_default(
    code: EditableFile, function: FunctionNode, first: ast.stmt
) -> Iterator[CodeEdit]:
    """Yield edits that replace a default such as `memo={}` with None, and a new value per call."""
    names = reversed(parameters_of(function))
    for name, default in zip(names, reversed(function.args.defaults), strict=False):
        if isinstance(default, (ast.List, ast.Dict)) or "table" in code.kinds_of(default):
            line = f"{name} = {code.text_of(default)} if {name} is None else {name}"
            edit = insert_before(code, "default", 1.5, first, line)
            replacements = (*code.span(default), "None"), *edit.replacements
            yield edit._replace(replacements=replacements, line=default.lineno, node=default)


def _make_instance_attribute(
    code: EditableFile, statement: ast.stmt, owner: ast.ClassDef
) -> Iterator[CodeEdit]:
    """Yield an edit that repeats a class attribute's assignment in `__init__`.

    Each object then has its own list or dictionary, where before all the objects shared one.
    """
    if not isinstance(statement, ast.Assign):
        return
    if not isinstance(statement.value, (ast.Dict, ast.List, ast.Call)):
        return
    for method in owner.body:
        if isinstance(method, FunctionNode) and method.name == "__init__":
            parameters, body = parameters_of(method), body_of(code, method)
            if parameters and body:
                line = f"{parameters[0]}.{code.text_of(statement)}"
                edit = insert_before(code, "class-attribute", 1.0, body[0], line)
                yield edit._replace(line=statement.lineno, statement=method, node=statement)


def _reset_flag(code: EditableFile, loop: LoopNode) -> Iterator[CodeEdit]:
    """Yield edits that start each round of a loop by resetting a flag that the loop tests."""
    if code.indent_of(loop.body[0]) is None:
        return
    tests = [each.test for each in (loop, *loop.body) if isinstance(each, (ast.If, ast.While))]
    for test in tests:
        flag = test.operand if isinstance(test, ast.UnaryOp) else test
        is_variable = isinstance(flag, (ast.Name, ast.Attribute, ast.Subscript))
        if is_variable and code.may_be(flag, "truth"):
            for value in (False, True):
                line = f"{code.text_of(flag)} = {value}"
                edit = insert_before(code, "flag", 2.0, loop.body[0], line)
                yield edit._replace(line=loop.lineno, node=flag)


def _change_parameter_for_one_round(
    code: EditableFile, statement: ast.stmt, loop: ast.For
) -> Iterator[CodeEdit]:
    """Yield an edit after which a line like `depth -= 1` in a loop lasts for one round only."""
    function, indent = code.function_of(statement), code.indent_of(loop)
    if code.indent_of(loop.body[0]) is None:
        return
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)) if function and indent:
            if name in parameters_of(function) and name not in ("alpha", "beta"):
                before, after = code.line_span(loop)
                start = code.line_span(loop.body[0])[0]
                inner = code.indent_of(loop.body[0])
                yield code.edit(
                    "next-round",
                    1.2,
                    statement,
                    (before, before, f"{indent}first_{name} = {name}\n"),
                    (start, start, f"{inner}{name} = first_{name}\n"),
                    (after, after, f"\n{indent}{name} = first_{name}"),
                )


def _use_first_value_of_parameters(
    code: EditableFile, function: FunctionNode
) -> Iterator[CodeEdit]:
    """Yield an edit that undoes, for the code after a loop, what the loop did to parameters."""
    for loop in (each for each in nodes_in(function) if isinstance(each, LoopNode)):
        changed = {
            name
            for name in parameters_of(function)
            if any(loop in code.ancestors(each) for each in code.assigned_names[name])
        }
        later = [each for each in function.body if each.lineno > (loop.end_lineno or 0)]
        uses = [
            node
            for statement in later
            for node in nodes_in(statement)
            if isinstance(node, ast.Name) and node.id in changed
        ]
        outermost = next(each for each in function.body if each in (loop, *code.ancestors(loop)))
        if uses and code.indent_of(outermost) is not None:
            # Other loops, as for the other player, may change other parameters.
            names = sorted({name for name in parameters_of(function) if code.assigned_names[name]})
            kept = ", ".join(f"first_{name}" for name in names)
            keep = insert_before(code, "moved", 1.0, outermost, f"{kept} = {', '.join(names)}")
            restore = insert_before(code, "moved", 1.0, later[0], f"{', '.join(names)} = {kept}")
            first_use = min(uses, key=lambda each: each.lineno)
            yield code.edit("moved", 1.0, first_use, *keep.replacements, *restore.replacements)
