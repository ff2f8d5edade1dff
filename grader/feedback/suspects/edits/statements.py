"""Edits of a whole statement: rewrite it, change its keyword, delete it, or move it."""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import (
    SUM,
    CodeEdit,
    EditableFile,
    FunctionNode,
    LoopNode,
    Replacement,
    names_in,
)
from grader.feedback.suspects.edits.operators import OTHER_OPERATORS
from grader.feedback.suspects.questions import EditTopic

_Rewrite = tuple[EditTopic, float, str]
"""The topic, the cost and the new text of an edit that replaces a whole statement."""

_JUMPS = (ast.Return, ast.Break, ast.Continue)
_DECLARATIONS = (FunctionNode, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)
_IN_PLACE_METHODS = {
    "append", "extend", "insert", "remove", "sort", "reverse", "add", "update", "clear",
}  # fmt: skip
_MAX_MOVED_LINES = 4
"""A statement with more lines than this is neither moved nor deleted."""
_MAX_DISTANCE = 3
"""A statement is moved past at most this many others in its block."""


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield the edits that rewrite, delete or move a statement."""
    for topic, cost, text in _rewrites(code, statement):
        yield code.replace(topic, cost, statement, text)
    yield from _change_keyword(code, statement)
    if _is_movable(code, statement):
        yield from _delete(code, statement)
        # A top-level statement is not moved, because each of them is compiled separately.
        if not isinstance(code.parent[statement], ast.Module):
            yield from _move_out_of_block(code, statement)
            yield from _move_into_block(code, statement)
            yield from _reorder(code, statement)


def is_print(statement: ast.AST) -> bool:
    """Return whether a statement is a call of `print`."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False


def return_values(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield expressions that the function around a node might return, each with a cost.

    A lower cost means a likelier fix. The lowest are for expressions that the function already
    returns somewhere else.
    """
    scope = code.function_of(node) or node
    returned = [
        each.value for each in ast.walk(scope) if isinstance(each, ast.Return) and each.value
    ]
    kinds = {kind for value in returned for kind in code.kinds_of(value)}
    costs = {code.text_of(value): 1.4 for value in returned}
    for text, kind in {"True": "truth", "False": "truth", "0": "number", "[]": "sequence"}.items():
        costs.setdefault(text, 1.4 if kind in kinds else 2.6)
    for text in ("1", "-1", "None"):
        costs.setdefault(text, 2.4)
    for name in code.variables_at(node):
        costs.setdefault(name, 1.6 if not kinds or code.may_be(name, *kinds) else 2.8)
        if "sequence" in code.kinds_of(name):
            costs.setdefault(f"len({name})", 1.8 if "number" in kinds else 3.4)
    yield from ((text, cost) for text, cost in costs.items() if "\n" not in text)


# Rewriting a statement


def _rewrites(code: EditableFile, statement: ast.stmt) -> Iterator[_Rewrite]:
    """Yield other statements that the student may have meant in place of this one."""
    is_in_function = code.function_of(statement) is not None
    match statement:
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield "unused", 0.0, f"{code.text_of(left)} = {code.text_of(right)}"
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])) if is_in_function:
            yield "unreturned", 1.5, f"return {code.text_of(value)}"
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "add"), [value])):
            if isinstance(value, ast.Name):
                yield "direction", 3.5, f"{code.text_of(value)}.append({code.text_of(owner)})"
        case ast.Expr(value) if not (isinstance(value, ast.Constant) or is_print(statement)):
            yield from _use_discarded_value(code, value, is_in_function)
        case ast.Assign([target], value):
            yield from _rewrite_assignment(code, target, value)
        case ast.AugAssign(target, _, value):
            variable = code.text_of(target)
            yield "update", 2.2, f"{variable} = {code.text_of(value)}"
            if "sequence" in code.kinds_of(target):
                yield "shape", 2.4, f"{variable} = {code.text_of(value, SUM)} + {variable}"
        case ast.Return(None):
            for text, cost in return_values(code, statement):
                yield "result", cost, f"return {text}"
        case ast.Return(ast.Call(ast.Attribute(ast.Name(owner))) as call) if _is_in_place(call):
            yield "result", 1.0, f"{code.text_of(call)}; return {owner}"
        case ast.Return():
            for text, cost in return_values(code, statement):
                yield "result", cost + 1.6, f"return {text}"

    if isinstance(statement, _JUMPS) and code.is_in_loop(statement):
        for keyword in {"break", "continue"} - {code.text_of(statement)}:
            yield "flow", 3.0 if isinstance(statement, ast.Return) else 1.8, keyword
        if is_in_function and not isinstance(statement, ast.Return):
            for text, cost in return_values(code, statement):
                yield "flow", cost + 2, f"return {text}"


def _is_in_place(node: ast.expr) -> bool:
    """Return whether a node calls a method that changes its object and returns None."""
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _IN_PLACE_METHODS


def _use_discarded_value(
    code: EditableFile, value: ast.expr, is_in_function: bool
) -> Iterator[_Rewrite]:
    """Yield statements that call, return, print or assign a value that is now thrown away."""
    text = code.text_of(value)
    if isinstance(value, ast.Attribute):
        yield "unused", 0.0, f"{text}()"
    if is_in_function:
        yield "unreturned", 3.5 if _is_in_place(value) else 0.8, f"return {text}"
    else:
        yield "unused", 2.0, f"print({text})"
    if not _is_in_place(value):
        used = names_in(value)
        for name in code.variables_at(value):
            yield "unused", 1.0 if name in used else 3.0, f"{name} = {text}"


def _rewrite_assignment(
    code: EditableFile, target: ast.expr, value: ast.expr
) -> Iterator[_Rewrite]:
    """Yield statements to try in place of `a = b`, such as `b = a`, `a += b` and `return b`."""
    left, right = code.text_of(target), code.text_of(value)
    if isinstance(value, (ast.Name, ast.Subscript, ast.Attribute)):
        yield "direction", 1.5, f"{right} = {left}"
    if _is_in_place(value):
        yield "update", 0.5, right

    may_run_again = code.is_in_loop(target) or isinstance(target, (ast.Attribute, ast.Subscript))
    if may_run_again and not isinstance(target, ast.Tuple):
        yield "update", 2.2, f"{left} += {right}"
        if code.may_be(target, "number"):
            yield "update", 2.2, f"{left} = max({left}, {right})"
            yield "update", 2.2, f"{left} = min({left}, {right})"
        if code.may_be(target, "truth"):
            yield "update", 2.4, f"{left} = {left} or {right}"
            yield "update", 2.4, f"{left} = {left} and {right}"
        if "sequence" in code.kinds_of(target):
            yield "update", 3.0, f"{left}.append({right})"
    elif "truth" in code.kinds_of(target):
        yield "update", 3.0, f"{left} = {left} or {right}"

    statement = code.statement_of(target)
    if code.function_of(statement) and code.block_of(statement)[-1] is statement:
        yield "unreturned", 3.2, f"return {right}"


def _change_keyword(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that replace the keyword `if`, `elif` or `while`, or an operator like `+=`."""
    start = code.span(statement)[0]
    if isinstance(statement, ast.AugAssign):
        start, end = code.operator_span(statement.target, statement.value)
        for new, cost in OTHER_OPERATORS.get(code.text[start : end - 1], {}).items():
            yield code.edit("arithmetic", cost, statement, (start, end, f"{new}="))
    elif isinstance(statement, ast.If) and code.text.startswith("elif", start):
        yield code.edit("flow", 2.4, statement, (start, start + len("el"), ""))
        if not statement.orelse:
            end = code.span(statement.test)[1]
            yield code.edit("condition", 2.8, statement, (start, end, "else"))
    elif isinstance(statement, ast.If):
        earlier, _ = _neighbours(code, statement)
        if earlier and isinstance(earlier[-1], ast.If):
            yield code.edit("flow", 2.6, statement, (start, start, "el"))
        if not statement.orelse:
            yield code.edit("flow", 3.8, statement, (start, start + len("if"), "while"))
    elif isinstance(statement, ast.While):
        yield code.edit("flow", 4.0, statement, (start, start + len("while"), "if"))


# Deleting and moving a statement


def _is_movable(code: EditableFile, statement: ast.stmt) -> bool:
    """Return whether a statement starts a line and is no `elif`, docstring or declaration."""
    start = code.span(statement)[0]
    if code.indent_of(statement) is None or code.text.startswith("elif", start):
        return False
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return not (is_docstring or isinstance(statement, _DECLARATIONS))


def _neighbours(code: EditableFile, statement: ast.stmt) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """Return the statements before a statement in its block, and those after it."""
    block = code.block_of(statement)
    index = block.index(statement)
    return block[:index], block[index + 1 :]


def _is_too_long(first: ast.stmt, last: ast.stmt) -> bool:
    return (last.end_lineno or 0) - first.lineno + 1 > _MAX_MOVED_LINES


def _sets_start_value(statement: ast.stmt) -> bool:
    """Return whether a statement looks like `total = 0`: it assigns something other than a call."""
    return isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Call)


def _removal(code: EditableFile, first: ast.stmt, last: ast.stmt) -> Replacement:
    """Return the start offset, end offset and new text that delete statements `first` to `last`.

    The new text is `pass` if their block would otherwise be empty.
    """
    start, end = code.line_span(first, last)
    block = code.block_of(first)
    if block[0] is first and block[-1] is last:
        return start, end, f"{code.indent_of(first)}pass"
    if start and first.col_offset:
        start -= 1  # Remove the newline before them too.
    return start, end, ""


def _delete(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield an edit that deletes a statement. For a simple `if`, also one that keeps its body."""
    if _is_too_long(statement, statement) or isinstance(statement, ast.Pass):
        return
    is_early_exit = isinstance(statement, ast.If) and isinstance(statement.body[-1], _JUMPS)
    cost = 2.2 if is_early_exit or isinstance(statement, _JUMPS) else 2.8
    match statement:
        case ast.If(body=[ast.Return(ast.Subscript(table))]) if "table" in code.kinds_of(table):
            cost = 5.0  # Deleting a cache lookup hides a bug in the cache, and does not locate it.
    if is_print(statement) and code.function_of(statement):
        cost += 3
    yield code.edit("needless", cost, statement, _removal(code, statement, statement))
    if isinstance(statement, ast.If) and len(statement.body) == 1 and not statement.orelse:
        yield code.replace("condition", 3.4, statement, code.text_of(statement.body[0]))


def _reindented(code: EditableFile, first: ast.stmt, last: ast.stmt, indent: str) -> str:
    """Return the lines from `first` to `last`, with `indent` in place of their own indentation."""
    start, end = code.line_span(first, last)
    lines, old = code.text[start:end].split("\n"), code.indent_of(first) or ""
    return "\n".join(indent + line.removeprefix(old) if line.strip() else line for line in lines)


def _move(
    code: EditableFile,
    topic: EditTopic,
    cost: float,
    moved: list[ast.stmt],
    anchor: ast.stmt,
    *,
    after: bool,
) -> Iterator[CodeEdit]:
    """Yield an edit that moves statements to just before or after `anchor`, indented like it.

    Yield nothing if they are too long, or if the anchor does not start its line.
    """
    first, last = moved[0], moved[-1]
    indent = code.indent_of(anchor)
    if indent is None or _is_too_long(first, last):
        return
    text = _reindented(code, first, last, indent)
    start, end = code.line_span(anchor)
    insertion = (end, end, f"\n{text}") if after else (start, start, f"{text}\n")
    yield code.edit(topic, cost, first, _removal(code, first, last), insertion)


def _move_out_of_block(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that move a statement out of a loop or `if` that contains it."""
    _, later = _neighbours(code, statement)
    enclosing = [each for each in code.ancestors(statement) if isinstance(each, ast.stmt)]
    function = code.function_of(statement)
    # The statement stays inside its function, or else inside its top-level statement.
    enclosing = enclosing[: enclosing.index(function)] if function else enclosing[:-1]
    for level, outer in enumerate(each for each in enclosing if _is_movable(code, each)):
        cost = 2.6
        if isinstance(outer, LoopNode):
            cost = 1.0 if isinstance(statement, _JUMPS) else 2.0
        rest_of_block = [statement, *later]
        yield from _move(code, "placement", cost + 0.3 * level, rest_of_block, outer, after=True)
        if later:
            yield from _move(code, "placement", cost + 2, [statement], outer, after=True)
        if isinstance(outer, LoopNode):
            cost = 1.6 if _sets_start_value(statement) else 3.8
            yield from _move(code, "placement", cost, [statement], outer, after=False)


def _move_into_block(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that move a statement into the loop or `if` before it, or a loop after it."""
    earlier, later = _neighbours(code, statement)
    if earlier:
        cost = 3.4 if isinstance(statement, _JUMPS) else 2.4
        movable = [statement, *later][:_MAX_DISTANCE]
        inner = earlier[-1]
        while isinstance(inner, (LoopNode, ast.If)):
            inner = (inner.orelse or inner.body)[-1]
            for count in range(1, len(movable) + 1):
                yield from _move(code, "placement", cost, movable[:count], inner, after=True)
    if _sets_start_value(statement):
        for loop in later[:_MAX_DISTANCE]:
            if isinstance(loop, LoopNode):
                yield from _move(code, "placement", 2.6, [statement], loop.body[0], after=False)


def _reorder(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that move a statement up or down within its own block."""
    earlier, later = _neighbours(code, statement)
    above = [each for each in reversed(earlier[-_MAX_DISTANCE:]) if _is_movable(code, each)]
    for distance, other in enumerate(above):
        are_both_ifs = isinstance(statement, ast.If) and isinstance(other, ast.If)
        cost = (1.8 if are_both_ifs else 2.8) + 0.6 * distance
        yield from _move(code, "order", cost, [statement], other, after=False)
    if isinstance(statement, _JUMPS):
        return
    for other in later[:_MAX_DISTANCE]:
        # Swapping with a short next statement is already one of that statement's edits.
        if _is_movable(code, other) and (other is not later[0] or _is_too_long(other, other)):
            yield from _move(code, "order", 3.4, [statement], other, after=True)
