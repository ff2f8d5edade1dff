"""Edits that insert a forgotten statement: an import, a `return`, a base case or an update."""

import ast
import re
import sys
from collections.abc import Iterator

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.edits.blanks import return_values
from grader.feedback.suspects.edits.clauses import forgotten_cases
from grader.feedback.suspects.nodes import FunctionNode, LoopNode, names_in, nodes_in, parameters_of
from grader.feedback.suspects.topics import EditTopic

_MODULE_OF = {
    **dict.fromkeys(("inf", "sqrt", "log", "floor", "ceil", "pi"), "math"),
    **dict.fromkeys(("cache", "lru_cache", "reduce"), "functools"),
    **dict.fromkeys(("deque", "defaultdict", "Counter", "OrderedDict"), "collections"),
    **dict.fromkeys(("MAX", "MIN", "WIN", "ConnectFour", "TicTacToe", "Nim"), "grader.games"),
    **{"deepcopy": "copy", "choice": "random"},
}
"""The module of each name that learners often use without importing it."""


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield the edits that insert a statement before, after or inside this one."""
    yield from _declare_names(code, statement)
    if code.indent_of(statement) is None:
        return
    if isinstance(statement, FunctionNode):
        yield from _add_final_return(code, statement)
        if first := first_step_of(code, statement):
            yield from _add_base_case(code, statement, first)
    elif code.function_of(statement):
        yield from _add_first_value(code, statement)
        yield from _add_loop_steps(code, statement)


def insert_before(
    code: EditableFile, topic: EditTopic, cost: float, statement: ast.stmt, *lines: str
) -> CodeEdit:
    """Return an edit that inserts lines before a statement and its decorators, indented like it."""
    decorators = getattr(statement, "decorator_list", ())
    first = min([statement, *decorators], key=lambda node: node.lineno)
    start, indent = code.line_span(first)[0], code.indent_of(statement)
    text = "".join(f"{indent}{line}\n" for line in lines)
    return code.edit(topic, cost, statement, (start, start, text))


def _insert_after(
    code: EditableFile, topic: EditTopic, cost: float, statement: ast.stmt, line: str
) -> CodeEdit:
    """Return an edit that inserts a line after a statement, indented like it."""
    end = code.line_span(statement)[1]
    edit = code.edit(topic, cost, statement, (end, end, f"\n{code.indent_of(statement)}{line}"))
    return edit._replace(line=statement.end_lineno or 0)


def body_of(code: EditableFile, function: FunctionNode) -> list[ast.stmt]:
    """Return a function's statements without its docstring, or [] if they are on the `def` line."""
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return body if body and code.indent_of(body[0]) is not None else []


def first_step_of(code: EditableFile, function: FunctionNode) -> ast.stmt | None:
    """Return the statement before which a function's new first line would go, or None."""
    body = body_of(code, function)
    steps = (each for each in body if not isinstance(each, (ast.Global, ast.Nonlocal)))
    return next(steps, body[0] if body else None)


def _declare_names(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that add an import, `global` or `nonlocal` for a name in a statement.

    The student is shown the line that uses the name, and not the place of the new line.
    """
    function = code.function_of(statement)
    for node in code.expressions_of(statement):
        if not isinstance(node, ast.Name):
            continue
        position: ast.AST | None = None
        lines = []
        if code.is_undefined(node):
            position = [statement, *code.ancestors(statement)][-2]  # The top-level statement.
            if node.id in sys.stdlib_module_names:
                lines.append(f"import {node.id}")
            if node.id in _MODULE_OF:
                lines.append(f"from {_MODULE_OF[node.id]} import {node.id}")
        elif function and isinstance(node.ctx, ast.Store):
            outer_variables = code.variables_at(function)
            if node.id in outer_variables:
                position = next(iter(body_of(code, function)), None)
                keyword = "nonlocal" if code.function_of(function) else "global"
                lines.append(f"{keyword} {node.id}")
        if not isinstance(position, ast.stmt):
            continue
        for line in lines:
            if line.startswith(("import ", "from ")):
                edit = insert_before(code, "undefined", 0.0, position, line)
            else:
                edit = insert_before(code, "scope", 1.4, position, line)
            yield edit._replace(line=node.lineno, statement=statement, node=node)


def _add_first_value(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that start a function by setting a variable that had no value when it was used.

    The student is shown the line that uses the variable.
    """
    function = code.function_of(statement)
    if not function or not (body := body_of(code, function)):
        return
    values = {"0": 1.2, "[]": 1.2, "False": 1.6, "None": 1.6, "-1": 2.0}
    values |= {"float('inf')": 1.8, "float('-inf')": 1.8}
    for name in parameters_of(function):
        if "sequence" in code.kinds_of(name):
            values[f"len({name})"] = 1.8
    for node in code.expressions_of(statement):
        if isinstance(node, ast.Name) and node.id in code.unset_names:
            for value, cost in values.items():
                edit = insert_before(code, "unset", cost, body[0], f"{node.id} = {value}")
                yield edit._replace(line=node.lineno, statement=statement, node=node)


def _add_final_return(code: EditableFile, function: FunctionNode) -> Iterator[CodeEdit]:
    """Yield edits that add a `return` at the end of a function, or of a branch of its last `if`."""
    body = body_of(code, function)
    if not body or isinstance(body[-1], (ast.Return, ast.Raise)):
        return
    ends = [body[-1]]
    if isinstance(body[-1], ast.If):
        ends += (each for each in _ends_of_branches(body[-1]) if code.indent_of(each) is not None)
    for end in ends:
        if isinstance(end, ast.Return):
            continue
        discount = 0.5 if end is body[-1] else 0
        for text, cost in return_values(code, end):
            yield _insert_after(code, "unreturned", cost - discount, end, f"return {text}")


def _ends_of_branches(statement: ast.If) -> Iterator[ast.stmt]:
    """Yield the last statement of each branch of an `if`, going into any nested final `if`."""
    for last in (*statement.body[-1:], *statement.orelse[-1:]):
        if isinstance(last, ast.If):
            yield from _ends_of_branches(last)
        else:
            yield last


def _add_base_case(
    code: EditableFile, function: FunctionNode, first: ast.stmt
) -> Iterator[CodeEdit]:
    """Yield edits that insert `if ...: return ...` before `first`, the function's first line."""
    parameters = set(parameters_of(function))
    local_variables = set(code.variables_at(first)) - parameters - set(code.variables_at(function))

    def uses_no_local(text: str) -> bool:  # No local variable has a value yet at this point.
        return local_variables.isdisjoint(re.findall(r"(?<![.\w'\"])\w+", text))

    values = [(text, cost) for text, cost in return_values(code, first) if uses_no_local(text)]
    conditions = [
        (text, cost) for text, cost in forgotten_cases(code, first) if uses_no_local(text)
    ]
    for name in sorted(parameters):
        if code.kinds_of(name) == {"number"}:
            conditions.append((f"{name} < 0", 4.4))

    indent = (code.indent_of(first) or "").removeprefix(code.indent_of(function) or "")
    for condition, condition_cost in conditions:
        for value, value_cost in values:
            lines = f"if {condition}:", f"{indent}return {value}"
            yield insert_before(code, "base-case", condition_cost + value_cost - 2.6, first, *lines)


def _add_loop_steps(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that add a forgotten step to a loop, such as `n += 1` or `break`."""
    if isinstance(statement, ast.While):
        yield from _advance_counter(code, statement)
    loop = next((each for each in code.ancestors(statement) if isinstance(each, LoopNode)), None)
    if loop is None:
        return
    parent = code.parent[statement]
    if isinstance(parent, ast.If) and code.block_of(statement)[-1] is statement:
        yield _insert_after(code, "flow", 2.8, statement, "break")
        yield from _update_best_so_far(code, statement, parent)
    yield from _undo_move(code, statement)
    yield from _copy_cut_off(code, statement, loop)


def _advance_counter(code: EditableFile, loop: ast.While) -> Iterator[CodeEdit]:
    """Yield edits that end a loop's body by adding 1 or -1 to a variable of its condition."""
    last = loop.body[-1]
    if code.indent_of(last) is None:
        return
    for name in sorted(names_in(loop.test)):
        if code.may_be(name, "number"):
            for step in ("+= 1", "-= 1"):
                yield _insert_after(code, "endless", 2.0, last, f"{name} {step}")


def _update_best_so_far(code: EditableFile, last: ast.stmt, branch: ast.If) -> Iterator[CodeEdit]:
    """Yield edits that add `best = value` after `last`, in a branch such as `if value > best:`."""
    for node in nodes_in(branch.test):
        match node:
            case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]):
                for target, value in ((left, right), (right, left)):
                    if isinstance(target, (ast.Name, ast.Attribute)):
                        line = f"{code.text_of(target)} = {code.text_of(value)}"
                        yield _insert_after(code, "missing-step", 2.4, last, line)


def _undo_move(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that undo a statement's change to a board, as a backtracking search must.

    The new line goes after a following statement that calls one of the file's functions.
    """
    lines = []
    match statement:
        case ast.Assign([ast.Subscript() as square]):
            lines = [f"{code.text_of(square)} = {empty!r}" for empty in code.empty_square_values]
        case ast.AugAssign(target, ast.Add() | ast.Sub() as operator, value):
            opposite = "-=" if isinstance(operator, ast.Add) else "+="
            lines = [f"{code.text_of(target)} {opposite} {code.text_of(value)}"]
        case ast.Expr(ast.Call(ast.Attribute(stack, "append"))):
            lines = [f"{code.text_of(stack)}.pop()"]
    block = code.block_of(statement)
    following = block[block.index(statement) + 1 :]
    for later in following[:3]:
        called = (last_name(each.func) for each in nodes_in(later) if isinstance(each, ast.Call))
        if code.indent_of(later) is not None and not code.functions.keys().isdisjoint(called):
            for line in lines:
                yield _insert_after(code, "undo", 1.8, later, line)


def _copy_cut_off(code: EditableFile, statement: ast.stmt, loop: LoopNode) -> Iterator[CodeEdit]:
    """Yield edits that copy an early exit, such as `if alpha >= beta: break`, from another loop."""
    if statement not in loop.body or not isinstance(statement, (ast.Assign, ast.If)):
        return
    for other in code.statements:
        match other:
            case ast.If(ast.Compare() as test, [ast.Break() | ast.Return()], []):
                parent = code.parent[other]
                if isinstance(parent, LoopNode) and parent is not loop:
                    line = f"if {code.text_of(test)}: break"
                    yield _insert_after(code, "cut-off", 1.8, statement, line)
