"""The small edits of one statement that learners' bugs need: change, drop or move it."""

import ast
from collections.abc import Iterator

from grader.feedback.suspects.editable_file import SUM, Edit, EditableFile, Function, Loop
from grader.feedback.suspects.edits.operators import OPERATORS
from grader.feedback.suspects.questions import Topic

_LEAVING = (ast.Return, ast.Break, ast.Continue)
_DEFINITIONS = (Function, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)
_MOST_MOVED_LINES = 4


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    for topic, cost, text in _rewrites(code, statement):
        yield code.swap(topic, cost, statement, text)
    yield from _keywords(code, statement)
    if is_movable(code, statement):
        yield from _drop(code, statement)
        yield from _moves(code, statement)


def is_movable(code: EditableFile, statement: ast.stmt) -> bool:
    start = code.span(statement)[0]
    is_part = code.indent(statement) is None or code.text.startswith("elif", start)
    is_remark = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return not (is_part or is_remark or isinstance(statement, _DEFINITIONS))


def is_print(statement: ast.AST) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False


def _rewrites(code: EditableFile, statement: ast.stmt) -> Iterator[tuple[Topic, float, str]]:
    is_in_function = code.function(statement) is not None
    match statement:
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield "unused", 0.0, f"{code.of(left)} = {code.of(right)}"
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])) if is_in_function:
            yield "unreturned", 1.5, f"return {code.of(value)}"
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "add"), [value])):
            if isinstance(value, ast.Name):
                yield "direction", 3.5, f"{code.of(value)}.append({code.of(owner)})"
        case ast.Expr(value) if not (isinstance(value, ast.Constant) or is_print(statement)):
            yield from _uses_of(code, value, is_in_function)
        case ast.Assign([target], value):
            yield from _assignments(code, target, value)
        case ast.AugAssign(target, _, value):
            yield "update", 2.2, f"{code.of(target)} = {code.of(value)}"
            if "sequence" in code.kinds(target):
                yield "shape", 2.4, f"{code.of(target)} = {code.of(value, SUM)} + {code.of(target)}"
        case ast.Return(None):
            yield from (
                ("result", cost, f"return {text}") for text, cost in results(code, statement)
            )
        case ast.Return(ast.Call(ast.Attribute(ast.Name(owner))) as call) if _is_in_place(call):
            yield "result", 1.0, f"{code.of(call)}; return {owner}"
        case ast.Return(value) if value:
            others = results(code, statement)
            yield from (("result", cost + 1.6, f"return {text}") for text, cost in others)
    if isinstance(statement, _LEAVING) and any(isinstance(e, Loop) for e in code.above(statement)):
        for word in {"break", "continue"} - {code.of(statement)}:
            yield "flow", 3.0 if isinstance(statement, ast.Return) else 1.8, word
        if is_in_function and not isinstance(statement, ast.Return):
            yield from (
                ("flow", cost + 2, f"return {text}") for text, cost in results(code, statement)
            )


def _is_in_place(call: ast.Call) -> bool:
    names = "append extend insert remove sort reverse add update clear"
    return getattr(call.func, "attr", "") in names.split()


def _uses_of(
    code: EditableFile, value: ast.expr, may_return: bool
) -> Iterator[tuple[Topic, float, str]]:
    """A value that is worked out, and then dropped."""
    text = code.of(value)
    is_effect = isinstance(value, ast.Call) and _is_in_place(value)
    if isinstance(value, ast.Attribute):
        yield "unused", 0.0, f"{text}()"
    if may_return:
        yield "unreturned", 3.5 if is_effect else 0.8, f"return {text}"
    else:
        yield "unused", 2.0, f"print({text})"
    used = {each.id for each in ast.walk(value) if isinstance(each, ast.Name)}
    for name in () if is_effect else code.names(value):
        yield "unused", 1.0 if name in used else 3.0, f"{name} = {text}"


def _assignments(
    code: EditableFile, target: ast.expr, value: ast.expr
) -> Iterator[tuple[Topic, float, str]]:
    left, right = code.of(target), code.of(value)
    if isinstance(value, (ast.Name, ast.Subscript, ast.Attribute)):
        yield "direction", 1.5, f"{right} = {left}"
    if isinstance(value, ast.Call) and _is_in_place(value):
        yield "update", 0.5, right
    is_repeated = any(isinstance(each, Loop) for each in code.above(target))
    is_repeated = is_repeated or isinstance(target, (ast.Attribute, ast.Subscript))
    if is_repeated and not isinstance(target, ast.Tuple):
        yield "update", 2.2, f"{left} += {right}"
        if code.may_be(target, "number"):
            yield from (("update", 2.2, f"{left} = {f}({left}, {right})") for f in ("max", "min"))
        if code.may_be(target, "truth"):
            yield from (("update", 2.4, f"{left} = {left} {w} {right}") for w in ("or", "and"))
        if "sequence" in code.kinds(target):
            yield "update", 3.0, f"{left}.append({right})"
    elif "truth" in code.kinds(target):
        yield "update", 3.0, f"{left} = {left} or {right}"
    if code.function(target) and code.block(statement := code.statement(target))[-1] is statement:
        yield "unreturned", 3.2, f"return {right}"


def results(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """What the function around a node might return. What it returns elsewhere is likeliest."""
    function = code.function(node)
    returns = [e for e in ast.walk(function or node) if isinstance(e, ast.Return) and e.value]
    kinds = {kind for each in returns for kind in code.kinds(each.value or each)}
    found = {code.of(each.value): 1.4 for each in returns if each.value}
    for text, kind in {"True": "truth", "False": "truth", "0": "number", "[]": "sequence"}.items():
        found.setdefault(text, 1.4 if kind in kinds else 2.6)
    for text in ("1", "-1", "None"):
        found.setdefault(text, 2.4)
    for name in code.names(node):
        found.setdefault(name, 1.6 if not kinds or code.may_be(name, *kinds) else 2.8)
        if "sequence" in code.kinds(name):
            found.setdefault(f"len({name})", 1.8 if "number" in kinds else 3.4)
    yield from ((text, cost) for text, cost in found.items() if "\n" not in text)


def _keywords(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    start = code.span(statement)[0]
    if isinstance(statement, ast.AugAssign):
        begin, end = code.between(statement.target, statement.value)
        for new, cost in OPERATORS.get(code.text[begin : end - 1], {}).items():
            yield code.edit("arithmetic", cost, statement, (begin, end, f"{new}="))
    elif isinstance(statement, ast.If) and code.text.startswith("elif", start):
        yield code.edit("flow", 2.4, statement, (start, start + 2, ""))
        if not statement.orelse:
            yield code.edit(
                "condition", 2.8, statement, (start, code.span(statement.test)[1], "else")
            )
    elif isinstance(statement, ast.If):
        block = code.block(statement)
        if (place := block.index(statement)) and isinstance(block[place - 1], ast.If):
            yield code.edit("flow", 2.6, statement, (start, start, "el"))
        if not statement.orelse:
            yield code.edit("flow", 3.8, statement, (start, start + 2, "while"))
    elif isinstance(statement, ast.While):
        yield code.edit("flow", 4.0, statement, (start, start + 5, "if"))


def _length(first: ast.stmt, last: ast.stmt) -> int:
    return (last.end_lineno or 0) - first.lineno + 1


def _without(code: EditableFile, first: ast.stmt, last: ast.stmt) -> tuple[int, int, str]:
    """The splice that takes these statements out of their block."""
    start, end = code.whole_lines(first, last)
    block = code.block(first)
    if block[0] is first and block[-1] is last:
        return start, end, f"{code.indent(first)}pass"
    return (start - 1, end, "") if start and first.col_offset else (start, end, "")


def _drop(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    if _length(statement, statement) > _MOST_MOVED_LINES or isinstance(statement, ast.Pass):
        return
    is_shortcut = isinstance(statement, ast.If) and isinstance(statement.body[-1], _LEAVING)
    cost = 2.2 if is_shortcut or isinstance(statement, _LEAVING) else 2.8
    match statement:  # Without its memo a program is right, and the memo's fault is still there.
        case ast.If(body=[ast.Return(ast.Subscript(table))]) if "table" in code.kinds(table):
            cost = 5.0
    cost += 3 * is_print(statement) * bool(code.function(statement))
    yield code.edit("needless", cost, statement, _without(code, statement, statement))
    if isinstance(statement, ast.If) and len(statement.body) == 1 and not statement.orelse:
        yield code.swap("condition", 3.4, statement, code.of(statement.body[0]))


def _text_at(code: EditableFile, first: ast.stmt, last: ast.stmt, indent: str) -> str:
    start, end = code.whole_lines(first, last)
    lines, old = code.text[start:end].split("\n"), code.indent(first) or ""
    return "\n".join(indent + line.removeprefix(old) if line.strip() else line for line in lines)


def _move(
    code: EditableFile,
    topic: Topic,
    cost: float,
    moved: list[ast.stmt],
    goal: ast.stmt,
    is_after: bool,
) -> Iterator[Edit]:
    """Put statements just before or after another, and level with it."""
    first, last = moved[0], moved[-1]
    if (indent := code.indent(goal)) is None or _length(first, last) > _MOST_MOVED_LINES:
        return
    text, (start, end) = _text_at(code, first, last, indent), code.whole_lines(goal)
    put = (end, end, f"\n{text}") if is_after else (start, start, f"{text}\n")
    yield code.edit(topic, cost, first, _without(code, first, last), put)


def _moves(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    block, parent = code.block(statement), code.parent[statement]
    place, is_leaving = block.index(statement), isinstance(statement, _LEAVING)
    if isinstance(parent, ast.Module):  # Each statement there is compiled on its own.
        return
    outer = [each for each in code.above(statement) if isinstance(each, ast.stmt)]
    outer = outer[: outer.index(home)] if (home := code.function(statement)) else outer[:-1]
    is_start = isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Call)
    for level, each in enumerate(e for e in outer if is_movable(code, e)):
        cost = (1.0 if is_leaving else 2.0) if isinstance(each, Loop) else 2.6
        yield from _move(code, "placement", cost + 0.3 * level, block[place:], each, True)
        if place < len(block) - 1:
            yield from _move(code, "placement", cost + 2, [statement], each, True)
        if isinstance(each, Loop):
            yield from _move(code, "placement", 1.6 if is_start else 3.8, [statement], each, False)
    earlier, later = block[:place], block[place + 1 :]
    if earlier and isinstance(earlier[-1], (Loop, ast.If)):
        inner: ast.stmt = earlier[-1]
        while isinstance(inner, (Loop, ast.If)):
            inner = (inner.orelse or inner.body)[-1]
            for count in range(1, min(len(later) + 1, 3) + 1):
                moved = block[place : place + count]
                yield from _move(code, "placement", 2.4 + is_leaving, moved, inner, True)
    for loop in (each for each in later[:3] if isinstance(each, Loop) and is_start):
        yield from _move(code, "placement", 2.6, [statement], loop.body[0], False)
    for distance, each in enumerate(e for e in earlier[:-4:-1] if is_movable(code, e)):
        are_cases = isinstance(statement, ast.If) and isinstance(each, ast.If)
        cost = (1.8 if are_cases else 2.8) + 0.6 * distance
        yield from _move(code, "order", cost, [statement], each, False)
    for each in (e for e in later[:3] if is_movable(code, e) and not is_leaving):
        if each is not later[0] or _length(each, each) > _MOST_MOVED_LINES:
            yield from _move(code, "order", 3.4, [statement], each, True)
