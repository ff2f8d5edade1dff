"""Edits of a whole statement: change its keyword, delete it, or move it."""

import ast
from collections.abc import Iterator

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import CodeEdit, EditableFile, Replacement
from grader.feedback.suspects.edits.operators import OTHER_OPERATORS
from grader.feedback.suspects.nodes import FunctionNode, LoopNode, names_in, parameters_of
from grader.feedback.suspects.topics import EditTopic

_JUMPS = (ast.Return, ast.Break, ast.Continue)
_DECLARATIONS = (FunctionNode, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)
_MAX_MOVED_LINES = 4
"""A statement with more lines than this is neither moved nor deleted."""
_MAX_DISTANCE = 3
"""A statement is moved past at most this many others in its block."""


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield the edits that change a statement's keyword, or that delete or move it."""
    yield from _change_keyword(code, statement)
    yield from _swap_at_once(code, statement)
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


def _swap_at_once(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield an edit that turns `a = b` and then `b = a` into `a, b = b, a`."""
    if not isinstance(statement, ast.Assign) or isinstance(code.parent[statement], ast.Module):
        return
    match [statement, *_neighbours(code, statement)[1][:1]]:
        case [ast.Assign([one], other), ast.Assign([target], value) as second]:
            first_text, second_text = code.text_of(one), code.text_of(other)
            if (code.text_of(value), code.text_of(target)) == (first_text, second_text):
                text = f"{first_text}, {second_text} = {second_text}, {first_text}"
                both = code.span(statement)[0], code.span(second)[1], text
                yield code.edit("update", 0.5, statement, both)


def _change_keyword(code: EditableFile, statement: ast.stmt) -> Iterator[CodeEdit]:
    """Yield edits that replace the keyword `if` or `elif`, or an operator like `+=`."""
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
        if earlier and isinstance(earlier[-1], ast.If) and not earlier[-1].orelse:
            yield code.edit("flow", 2.6, statement, (start, start, "el"))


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


def _leaves_early(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and isinstance(statement.body[-1], _JUMPS)


def _may_undo(statement: ast.stmt) -> bool:
    """Return whether a statement looks like `board[i] = "."` or `stack.pop()`."""
    match statement:
        case ast.Assign([ast.Subscript()], ast.Constant() | ast.Name()) | ast.Delete():
            return True
        case ast.Expr(ast.Call(function)):
            return any(word in last_name(function).lower() for word in ("pop", "undo", "remove"))
    return False


def _changes_a_parameter(code: EditableFile, statement: ast.stmt) -> bool:
    """Return whether a statement looks like `depth -= 1`, where `depth` is a parameter."""
    function = code.function_of(statement)
    match statement:
        case ast.AugAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]) if function:
            return name in parameters_of(function)
    return False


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
    cost = 2.2 if _leaves_early(statement) or isinstance(statement, _JUMPS) else 2.8
    match statement:
        case ast.If(body=[ast.Return()]) if _looks_in_a_cache(code, statement):
            cost = 5.0  # Deleting a cache lookup hides a bug in the cache, and does not locate it.
    if is_print(statement) and code.function_of(statement):
        cost += 3
    yield code.edit("needless", cost, statement, _removal(code, statement, statement))
    if isinstance(statement, ast.If) and len(statement.body) == 1 and not statement.orelse:
        yield code.replace("condition", 3.4, statement, code.text_of(statement.body[0]))


def _looks_in_a_cache(code: EditableFile, statement: ast.If) -> bool:
    """Return whether an `if` returns an entry of a dictionary, or is a part of such a lookup."""
    function = code.function_of(statement)
    if function and any(word in function.name.lower() for word in ("lookup", "probe")):
        return True
    tests = [each.test for each in code.ancestors(statement) if isinstance(each, ast.If)]
    names = set().union(*map(names_in, [statement, *tests]))
    return any("table" in code.kinds_of(name) for name in names)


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
        if isinstance(outer, LoopNode):
            is_once_only = _sets_start_value(statement) or _changes_a_parameter(code, statement)
            cost = 1.4 if is_once_only else 3.8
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
    """Yield edits that move a statement up within its own block."""
    earlier, _ = _neighbours(code, statement)
    above = [each for each in reversed(earlier[-_MAX_DISTANCE:]) if _is_movable(code, each)]
    for distance, other in enumerate(above):
        are_both_ifs = isinstance(statement, ast.If) and isinstance(other, ast.If)
        cost = (1.8 if are_both_ifs else 2.8) + 0.6 * distance
        if _leaves_early(other) and _may_undo(statement):
            for edit in _move(code, "skipped-step", 1.0, [statement], other, after=False):
                yield edit._replace(line=other.lineno, node=other, statement=other)
        for edit in _move(code, "order", cost, [statement], other, after=False):
            # Of two tests, the one that comes too early is the one that gives the wrong answer.
            yield edit._replace(line=other.lineno, node=other) if are_both_ifs else edit
