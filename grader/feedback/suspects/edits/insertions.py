"""Edits that add a statement: a `return`, a base case, or a step that was forgotten."""

import ast
import sys
from collections.abc import Iterator
from itertools import product

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import Edit, EditableFile, Function, Loop
from grader.feedback.suspects.edits.conditions import further_conditions
from grader.feedback.suspects.edits.statements import results
from grader.feedback.suspects.questions import Topic

_MODULE_OF = {
    **dict.fromkeys(("inf", "sqrt", "log", "floor", "ceil", "pi"), "math"),
    **dict.fromkeys(("cache", "lru_cache", "reduce"), "functools"),
    **dict.fromkeys(("deque", "defaultdict", "Counter", "OrderedDict"), "collections"),
    **dict.fromkeys(("MAX", "MIN", "WIN", "ConnectFour", "TicTacToe", "Nim"), "grader.games"),
    **{"deepcopy": "copy", "choice": "random"},
}


def edits_of(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    yield from _declarations(code, statement)
    if code.indent(statement) is None:
        return
    if isinstance(statement, Function):
        yield from _endings(code, statement)
        yield from _beginnings(code, statement)
    elif code.function(statement):
        yield from _steps(code, statement)
    elif isinstance(owner := code.parent[statement], ast.ClassDef):
        yield from _own_copies(code, statement, owner)


def _before(
    code: EditableFile, topic: Topic, cost: float, statement: ast.stmt, *lines: str
) -> Edit:
    first = min([statement, *getattr(statement, "decorator_list", ())], key=lambda e: e.lineno)
    start, indent = code.whole_lines(first)[0], code.indent(statement)
    text = "".join(f"{indent}{line}\n" for line in lines)
    return code.edit(topic, cost, statement, (start, start, text))


def _after(code: EditableFile, topic: Topic, cost: float, statement: ast.stmt, line: str) -> Edit:
    end = code.whole_lines(statement)[1]
    edit = code.edit(topic, cost, statement, (end, end, f"\n{code.indent(statement)}{line}"))
    return edit._replace(line=statement.end_lineno or 0)


def _body(code: EditableFile, function: Function) -> list[ast.stmt]:
    """Without its docstring. It is empty if it stands on the line of the `def`."""
    body = function.body[bool(ast.get_docstring(function)) :]
    return body if body and code.indent(body[0]) is not None else []


def _declarations(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    """An import, `global` or `nonlocal`. The line that needs it is the suspect."""
    function = code.function(statement)
    for node in (each for each in code.parts(statement) if isinstance(each, ast.Name)):
        goal, lines = None, []
        if code.is_undefined(node):
            goal = [statement, *code.above(statement)][-2]
            lines = [f"import {node.id}"] * (node.id in sys.stdlib_module_names)
            lines += [f"from {_MODULE_OF.get(node.id)} import {node.id}"] * (node.id in _MODULE_OF)
        elif function and isinstance(node.ctx, ast.Store) and node.id in code.names(function):
            goal = next(iter(_body(code, function)), None)
            lines = [f"{'nonlocal' if code.function(function) else 'global'} {node.id}"]
        if not isinstance(goal, ast.stmt):
            continue
        for line in lines:
            topic: Topic = "undefined" if "import" in line else "scope"
            edit = _before(code, topic, 0.0 if topic == "undefined" else 1.4, goal, line)
            yield edit._replace(line=node.lineno, statement=statement)


def _endings(code: EditableFile, function: Function) -> Iterator[Edit]:
    if (body := _body(code, function)) and not isinstance(body[-1], (ast.Return, ast.Raise)):
        ends = [body[-1]]
        if isinstance(body[-1], ast.If):
            ends += (each for each in _last_of_branches(body[-1]) if code.indent(each) is not None)
        for last in (each for each in ends if not isinstance(each, ast.Return)):
            for text, cost in results(code, last):
                yield _after(
                    code, "unreturned", cost - 0.5 * (last is ends[0]), last, f"return {text}"
                )


def _last_of_branches(choice: ast.If) -> Iterator[ast.stmt]:
    for last in (block[-1] for block in (choice.body, choice.orelse) if block):
        yield from _last_of_branches(last) if isinstance(last, ast.If) else [last]


def _beginnings(code: EditableFile, function: Function) -> Iterator[Edit]:
    if not (body := _body(code, function)):
        return
    first = next(
        (each for each in body if not isinstance(each, (ast.Global, ast.Nonlocal))), body[0]
    )
    step = (code.indent(first) or "").removeprefix(code.indent(function) or "")
    parameters = {each.arg for each in function.args.args}
    own = set(code.names(first)) - parameters - set(code.names(function))

    def is_ready(text: str) -> bool:
        return own.isdisjoint(getattr(n, "id", "") for n in ast.walk(ast.parse(text, mode="eval")))

    values = [(text, cost) for text, cost in results(code, first) if is_ready(text)]
    tests = [(text, cost) for text, cost in further_conditions(code, first) if is_ready(text)]
    tests += ((f"{name} < 0", 4.4) for name in sorted(parameters) if code.kinds(name) == {"number"})
    for test, doubt in tests:
        for value, cost in values:
            lines = f"if {test}:", f"{step}return {value}"
            yield _before(code, "base-case", doubt + cost - 2.6, first, *lines)
    for name in code.names(function):
        if code.kinds(name) & {"table", "sequence"} and name not in parameters | own:
            yield _before(code, "memory", 2.4, first, f"{name}.clear()")
        elif (
            code.kinds(name) & {"number", "truth"}
            and name.islower()
            and not code.function(function)
        ):
            yield _before(code, "memory", 3.4, first, f"global {name}", f"{name} = 0")
    yield from _memos(code, function, first)


def _memos(code: EditableFile, function: Function, first: ast.stmt) -> Iterator[Edit]:
    """A default that lasts from call to call, or a search that needs to remember."""
    names = [each.arg for each in function.args.args][::-1]
    for name, default in zip(names, function.args.defaults[::-1], strict=False):
        if isinstance(default, (ast.List, ast.Dict)) or "table" in code.kinds(default):
            line = f"{name} = {code.of(default)} if {name} is None else {name}"
            edit = _before(code, "memory", 1.5, first, line)
            splices = (*code.span(default), "None"), *edit.splices
            yield edit._replace(splices=splices, line=default.lineno)


def _own_copies(code: EditableFile, statement: ast.stmt, owner: ast.ClassDef) -> Iterator[Edit]:
    """A table that all the objects of a class share."""
    for method in (each for each in owner.body if isinstance(each, Function)):
        match statement, method.name, method.args.args, _body(code, method):
            case ast.Assign(_, ast.Dict() | ast.List() | ast.Call()), "__init__", [me, *_], [
                top,
                *_,
            ]:
                edit = _before(code, "memory", 1.5, top, f"{me.arg}.{code.of(statement)}")
                yield edit._replace(line=statement.lineno, statement=method)


def _steps(code: EditableFile, statement: ast.stmt) -> Iterator[Edit]:
    block = code.block(statement)
    loop = next((each for each in code.above(statement) if isinstance(each, Loop)), None)
    if isinstance(statement, ast.While) and code.indent(last := statement.body[-1]) is not None:
        for name in sorted({e.id for e in ast.walk(statement.test) if isinstance(e, ast.Name)}):
            for step in ("+= 1", "-= 1") * code.may_be(name, "number"):
                yield _after(code, "missing-step", 2.0, last, f"{name} {step}")
    if loop is None:
        return
    if block[-1] is statement and isinstance(choice := code.parent[statement], ast.If):
        yield _after(code, "flow", 2.8, statement, "break")
        yield from _records(code, statement, choice)
    yield from _undoing(code, statement, block)
    yield from _cut_offs(code, statement, loop)
    match statement:
        case ast.If(
            ast.Compare(ast.Name(one), _, [ast.Name(other)]), [*_, ast.Break() | ast.Return()]
        ):
            scores = [name for name in code.names(statement) if code.kinds(name) == {"number"}]
            for bound, score, best in product((one, other), scores, ("max", "min")):
                if score not in (one, other):
                    line = f"{bound} = {best}({bound}, {score})"
                    yield _before(code, "missing-step", 3.6, statement, line)


def _cut_offs(code: EditableFile, statement: ast.stmt, loop: Loop) -> Iterator[Edit]:
    """One player's loop lacks the way out that the other's has."""
    if statement not in loop.body or not isinstance(statement, (ast.Assign, ast.If)):
        return
    for other in code.statements:
        match other:
            case ast.If(ast.Compare() as test, [ast.Break() | ast.Return()], []):
                if isinstance(home := code.parent[other], Loop) and home is not loop:
                    yield _after(code, "flow", 1.8, statement, f"if {code.of(test)}: break")


def _records(code: EditableFile, last: ast.stmt, choice: ast.If) -> Iterator[Edit]:
    """After `if value > best:`, the best so far is not brought up to date."""
    for node in ast.walk(choice.test):
        match node:
            case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]):
                for target, value in ((left, right), (right, left)):
                    if isinstance(target, (ast.Name, ast.Attribute)):
                        line = f"{code.of(target)} = {code.of(value)}"
                        yield _after(code, "missing-step", 2.4, last, line)


def _undoing(code: EditableFile, statement: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    """A move is made on a board, and never taken back."""
    lines = []
    match statement:
        case ast.Assign([ast.Subscript() as square]):
            lines = [f"{code.of(square)} = {blank!r}" for blank in code.blanks]
        case ast.AugAssign(target, ast.Add() | ast.Sub() as operator, value):
            lines = [f"{code.of(target)} {'+-'[isinstance(operator, ast.Add)]}= {code.of(value)}"]
        case ast.Expr(ast.Call(ast.Attribute(stack, "append"))):
            lines = [f"{code.of(stack)}.pop()"]
    for later in block[block.index(statement) + 1 :][:3]:
        called = (each.func for each in ast.walk(later) if isinstance(each, ast.Call))
        calls = (last_name(each) for each in called)
        if code.indent(later) is not None and not code.functions.keys().isdisjoint(calls):
            yield from (_after(code, "missing-step", 1.8, later, line) for line in lines)
