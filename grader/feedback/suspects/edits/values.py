"""Edits of values that are written out: a constant, a start value, an entry in a table."""

import ast
from collections.abc import Iterator
from itertools import pairwise, product

from grader.feedback.suspects.editable_file import ATOM, SIGN, Edit, EditableFile, number_in
from grader.feedback.suspects.questions import Topic

_INFINITIES = ('float("inf")', 'float("-inf")')
_EMPTY = ("[]", "()", "{}", "set()", "0", '""')
_LARGEST_ENTRY, _PLENTY = 42, 1000


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    parent = code.parent[node]
    if isinstance(parent, ast.Expr) or number_in(parent) is not None:
        return
    topic, others = _topic(code, node), dict[str, float]()
    match node:
        case _ if (number := number_in(node)) is not None:
            others = _other_numbers(code, node, number, topic)
        case ast.Constant(bool(value)):
            others = {str(not value): 1.5} | _names(code, node, "truth", negated="not ")
        case ast.Constant(None):
            others = dict.fromkeys(("0", "1", "-1", "True", "False", "[]"), 2.6)
        case ast.Constant(str(text)):
            texts = [each for each in code.constants if type(each) is str and each != text]
            others = {repr(each): 2.2 + 1.5 * (len(each) != len(text)) for each in texts[:12]}
            others |= {
                repr(e): 2.2 for e in (text.lower(), text.upper(), text.strip()) if e != text
            }
            others |= _names(code, node, "text")
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            others = {each: 2.8 for each in _EMPTY if each != code.of(node)}
        case ast.List(entries) | ast.Tuple(entries) | ast.Set(entries):
            yield from _entries(code, node, entries)
        case ast.Call(ast.Name("float"), [ast.Constant(str(text))]):
            others = {_INFINITIES[not text.startswith("-")]: 1.5}
    if topic == "start" and number_in(node) is None and not isinstance(node, ast.Call):
        for text in ("0", "1", "[]", *_INFINITIES):
            others.setdefault(text, 3.8)
    for text, cost in others.items():
        is_signed = text.startswith(("-", "not "))
        about = "limit" if text == str(_PLENTY) else topic
        yield code.swap(about, cost, node, text, SIGN if is_signed else ATOM)


def _topic(code: EditableFile, node: ast.expr) -> Topic:
    parent = code.parent[node]
    if isinstance(parent, (ast.Tuple, ast.List, ast.Set)):
        outer = code.parent[parent]
        is_unpacked = isinstance(outer, ast.Assign) and type(outer.targets[0]) is ast.Tuple
        if not (is_unpacked or isinstance(outer, ast.Return)):
            return "table"
        parent = outer
    while isinstance(parent, ast.IfExp):
        parent = code.parent[parent]
    match parent:
        case ast.Assign([ast.Name() | ast.Tuple() | ast.Attribute()]) | ast.arguments():
            return "start"
        case ast.Call(ast.Name("range")) | ast.Slice():
            return "range"
        case ast.Return():
            return "result"
    return "constant"


def _other_numbers(
    code: EditableFile, node: ast.expr, number: float, topic: Topic
) -> dict[str, float]:
    parent, others = code.parent[node], dict[str, float]()

    def offer(value: object, cost: float) -> None:
        others[str(value)] = min(cost, others.get(str(value), cost))

    is_large = abs(number) > 8
    for value in (number + 1, number - 1):
        offer(value, 1.8 + 1.2 * is_large)
    offer(-number, 3.0 if isinstance(getattr(parent, "op", None), (ast.Add, ast.Sub)) else 1.6)
    for value in (0, 1, -1, number + 2, number - 2):
        offer(value, 3.2)
    for value in (each for each in code.constants if type(each) in (int, float)):
        offer(value, 4.2)
    if topic == "table" and type(number) is int and 0 <= number <= _LARGEST_ENTRY:
        rows = ast.walk(code.parent[parent])
        for value in range(min(max(int(number_in(e) or 0) for e in rows), _LARGEST_ENTRY) + 1):
            offer(value, 2.8)
    elif topic in ("start", "constant") and not isinstance(parent, (ast.Subscript, ast.BinOp)):
        for text in () if _starts_a_count(code, node) else _INFINITIES:
            is_likely = topic == "start" and (not number or (number > 0) == ("-" not in text))
            offer(text, 1.2 if is_likely else 2.8)
    if (topic == "range" and number > 3) or (isinstance(parent, ast.Compare) and number > 1):
        offer(_PLENTY, 1.5)
    if type(number) is int and number in (0, 1):
        offer(0.5, 4.0)
    if topic == "result":
        offer(None, 3.6)
    for text, cost in _names(code, node, "number", negated="-").items():
        offer(text, cost)
    for name in (name for name in code.names(node) if "sequence" in code.kinds(name)):
        offer(f"{name}[0]" if topic == "start" else f"len({name})", 3.8)
    return {text: cost for text, cost in others.items() if text not in (str(number), "-0.0")}


def _starts_a_count(code: EditableFile, node: ast.expr) -> bool:
    """An endless start value would only switch off whatever the count is for."""
    match parent := code.parent[node]:
        case ast.arguments(args=names, defaults=defaults) if node in defaults:
            name = (
                names[max(defaults.index(node) - len(defaults), -len(names))].arg if names else ""
            )
        case _:
            name = getattr(getattr(parent, "targets", [None])[0], "id", "")
    for each in ast.walk(code.function(node) or code.tree):
        match each:
            case ast.BinOp(ast.Name(used), _, step) | ast.AugAssign(ast.Name(used), _, step):
                if used == name and number_in(step) == 1:
                    return True
    return False


def _names(code: EditableFile, node: ast.expr, kind: str, negated: str = "") -> dict[str, float]:
    """A fixed value that should depend on the input."""
    names = [name for name in code.names(node) if kind in code.kinds(name)]
    return dict.fromkeys(names, 3.2) | {f"{negated}{n}": 3.8 for n in names if negated}


def _entries(code: EditableFile, table: ast.expr, entries: list[ast.expr]) -> Iterator[Edit]:
    """An entry too few, or one too many."""
    if not isinstance(getattr(table, "ctx", ast.Load()), ast.Load):
        return
    end, numbers = code.span(entries[-1])[1], list(map(number_in, entries))
    rows = [tuple(map(number_in, getattr(each, "elts", ()))) for each in entries]
    more: list[object] = []
    if _are_whole(numbers) and not isinstance(code.parent[table], (ast.List, ast.Tuple)):
        low, high = min(map(_whole, numbers)), max(map(_whole, numbers))
        more = [n for n in range(low - 1, min(high, low + 12) + 2) if n not in numbers]
    elif len(rows) > 1 and len({*map(len, rows)}) == 1 and all(map(_are_whole, rows)):
        known = {tuple(map(_whole, row)) for row in rows}
        kind = list if isinstance(entries[-1], ast.List) else tuple
        more = [
            kind(row) for row in _rows_like(known) if row not in known and row[::-1] not in known
        ]
    for each in more:
        yield code.edit("table", 2.0, entries[-1], (end, end, f", {each}"))
    if 2 < len(entries) < 12 and (more or _topic(code, entries[0]) == "table"):
        for earlier, entry in pairwise(entries):
            yield code.edit("table", 3.4, entry, (code.span(earlier)[1], code.span(entry)[1], ""))


def _are_whole(numbers: tuple[float | None, ...] | list[float | None]) -> bool:
    return bool(numbers) and all(type(each) is int for each in numbers)


def _whole(number: float | None) -> int:
    return int(number or 0)


def _rows_like(known: set[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    """Directions, if the rows are pairs of steps. Else lines, whose squares are evenly apart."""
    values, width = {value for row in known for value in row}, len(min(known))
    if width == 2 and values <= {-1, 0, 1}:
        yield from (row for row in product((-1, 0, 1), repeat=2) if any(row))
    elif width > 2 and 0 <= min(values) <= max(values) <= 16:
        for first, step in product(range(max(values) + 1), range(1, max(values))):
            if first + step * (width - 1) <= max(*values, 8):
                yield tuple(first + step * n for n in range(width))
