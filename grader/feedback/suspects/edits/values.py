"""Edits of a literal: a constant, a variable's first value, or an entry of a list or the like."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import product

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.nodes import ATOM, SIGN, literal_number, nodes_in
from grader.feedback.suspects.topics import EditTopic

_INFINITY, _MINUS_INFINITY = 'float("inf")', 'float("-inf")'
_EMPTY_VALUES = ("[]", "()", "{}", "set()", "0", '""')
_LARGE_LIMIT = 1000
"""The value that is tried in place of a limit that may be too small."""
_MAX_TABLE_VALUE = 42
"""A table's entries are taken to be squares of a board, and Connect Four has this many."""
_MAX_OTHER_STRINGS = 12


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield edits that replace a literal, or add an entry to a list, tuple or set."""
    parent = code.parent[node]
    if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        return
    yield from _add_comma(code, node)
    if isinstance(parent, ast.Expr) or literal_number(parent) is not None:
        return  # The value is unused, or it is the `1` of a `-1`, which is edited as a whole.
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)) and node.elts:
        yield from _add_entry(code, node, node.elts)

    if isinstance(node, ast.Constant) and re.search(r"{\w[^{}]*}", str(node.value)):
        yield code.replace("braces", 0.5, node, f"f{code.text_of(node)}")

    topic = _topic_of(code, node)
    costs = _other_values(code, node, topic)
    if topic == "start" and literal_number(node) is None and not isinstance(node, ast.Call):
        for text in ("0", "1", "[]", _INFINITY, _MINUS_INFINITY):
            costs.setdefault(text, 3.8)
    for text, cost in costs.items():
        precedence = SIGN if text.startswith(("-", "not ")) else ATOM
        is_limit = text == str(_LARGE_LIMIT)
        is_limit |= text == _INFINITY and _name_given_to(code, node).isupper()
        yield code.replace("limit" if is_limit else topic, cost, node, text, precedence)


def _add_comma(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield an edit that puts a comma between two rows of a table, as in `[0, 1] [2, 3]`."""
    match node:
        case ast.Subscript(ast.List() as row) | ast.Call(ast.Tuple() as row):
            end = code.span(row)[1]
            yield code.edit("comma", 0.0, row, (end, end, ","))._replace(line=row.end_lineno or 0)


def _topic_of(code: EditableFile, node: ast.expr) -> EditTopic:
    """Return the sort of bug that replacing a value would fix, such as "range" or "result".

    It depends on where the value is used, and selects the question that the student is asked.
    """
    parent = code.parent[node]
    if isinstance(parent, (ast.Tuple, ast.List, ast.Set)):
        outer = code.parent[parent]
        is_unpacked = isinstance(outer, ast.Assign) and isinstance(outer.targets[0], ast.Tuple)
        if not (is_unpacked or isinstance(outer, ast.Return)):
            return "table"
        parent = outer
    while isinstance(parent, ast.IfExp):
        parent = code.parent[parent]
    match parent:
        case ast.Assign([ast.Name()]) if type(getattr(node, "value", None)) in (str, bool):
            return "constant"
        case ast.Assign([ast.Name() | ast.Tuple() | ast.Attribute()]) | ast.arguments():
            return "start"
        case ast.Call(ast.Name("range")) | ast.Slice():
            return "range"
        case ast.Return():
            return "result"
    return "constant"


def _other_values(code: EditableFile, node: ast.expr, topic: EditTopic) -> dict[str, float]:
    """Return the source text of each expression that might replace a literal, with a cost.

    A lower cost means a likelier fix.
    """
    if (number := literal_number(node)) is not None:
        return _other_numbers(code, node, number, topic)
    match node:
        case ast.Constant(bool(value)):
            return {str(not value): 1.5} | _variables(code, node, "truth", negation="not ")
        case ast.Constant(None):
            return dict.fromkeys(("0", "1", "-1", "True", "False", "[]"), 2.6)
        case ast.Constant(str(text)):
            costs = _other_strings(code, text) | _variables(code, node, "text")
            # If a label is written in one place and tested in another, either could be changed.
            is_tested = isinstance(code.parent[node], ast.Compare) and len(text) > 1
            return {new: cost + 0.7 if is_tested else cost for new, cost in costs.items()}
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            costs = {each: 2.8 for each in _EMPTY_VALUES if each != code.text_of(node)}
            return costs | {f"[{name}]": 1.6 for name in _first_items(code, node)}
        case ast.Call(ast.Name("float"), [ast.Constant(str(text))]):
            return {_INFINITY if text.startswith("-") else _MINUS_INFINITY: 1.5}
    return {}


def _first_items(code: EditableFile, empty: ast.expr) -> Iterator[str]:
    """Yield `root` for the `[]` of `path = []`, given `here = root` and `path.append(here)`."""
    name, scope = _name_given_to(code, empty), code.function_of(empty) or empty
    for node in nodes_in(scope):
        match node:
            case ast.Assign([ast.Name(walker)], ast.Name(start)):
                if f"{name}.append({walker})" in code.text_of(scope):
                    yield start


def _other_strings(code: EditableFile, text: str) -> dict[str, float]:
    """Return the source text of each string that might replace the string `text`, with a cost.

    They are the file's other strings, and `text` in another case or stripped. A lower cost means a
    likelier fix.
    """
    costs = {}
    others = [each for each in code.constants if type(each) is str and each != text]
    for other in others[:_MAX_OTHER_STRINGS]:
        costs[repr(other)] = 2.2 if len(other) == len(text) else 3.7
    if text.strip("_") == "main":
        costs[repr("__main__")] = 0.0
    for other in (text.lower(), text.upper(), text.strip()):
        if other != text:
            costs[repr(other)] = 2.2
    return costs


def _other_numbers(
    code: EditableFile, node: ast.expr, number: float, topic: EditTopic
) -> dict[str, float]:
    """Return the source text of each expression that might replace a number, with a cost.

    A lower cost means a likelier fix.
    """
    parent = code.parent[node]
    costs: dict[str, float] = {}

    def offer(value: object, cost: float) -> None:
        costs[str(value)] = min(cost, costs.get(str(value), cost))

    for value in (number + 1, number - 1):
        offer(value, 3.0 if abs(number) > 8 else 1.8)
    is_in_sum = isinstance(getattr(parent, "op", None), (ast.Add, ast.Sub))
    offer(-number, 3.0 if is_in_sum else 1.6)
    for value in (0, 1, -1, number + 2, number - 2):
        offer(value, 3.2)
    for value in code.constants:
        if type(value) in (int, float):
            offer(value, 4.2)

    if topic == "table" and type(number) is int and 0 <= number <= _MAX_TABLE_VALUE:
        largest = max(int(literal_number(each) or 0) for each in nodes_in(code.parent[parent]))
        for value in range(min(largest, _MAX_TABLE_VALUE) + 1):
            offer(value, 2.8)
    elif (
        topic in ("start", "constant")
        and not isinstance(parent, (ast.Subscript, ast.BinOp))
        and not _is_start_of_counter(code, node)
    ):
        offer(_INFINITY, 1.2 if topic == "start" and number >= 0 else 2.8)
        offer(_MINUS_INFINITY, 1.2 if topic == "start" and number <= 0 else 2.8)

    if (topic == "range" and number > 3) or (isinstance(parent, ast.Compare) and number > 1):
        offer(_LARGE_LIMIT, 1.5)
    if type(number) is int and number in (0, 1):
        offer(0.5, 4.0)
    if topic == "result":
        offer(None, 3.6)
    for text, cost in _variables(code, node, "number", negation="-").items():
        offer(text, cost)
    for name in code.variables_at(node):
        if "sequence" in code.kinds_of(name):
            offer(f"{name}[0]" if topic == "start" else f"len({name})", 3.8)
    return {text: cost for text, cost in costs.items() if text not in (str(number), "-0.0")}


def _is_start_of_counter(code: EditableFile, node: ast.expr) -> bool:
    """Return whether a number is the first value of a variable that goes up or down by 1.

    Such a number is not replaced with infinity, which would only disable whatever the counter
    limits.
    """
    name = _name_given_to(code, node)
    for each in nodes_in(code.function_of(node) or code.tree):
        match each:
            case ast.BinOp(ast.Name(used), _, step) | ast.AugAssign(ast.Name(used), _, step):
                if used == name and literal_number(step) == 1:
                    return True
    return False


def _name_given_to(code: EditableFile, node: ast.expr) -> str:
    """Return the variable that a value is assigned to or is the default of, or "" if none."""
    match code.parent[node]:
        case ast.arguments(args=parameters, defaults=defaults) if parameters and node in defaults:
            index_from_end = defaults.index(node) - len(defaults)
            return parameters[max(index_from_end, -len(parameters))].arg
        case ast.Assign([ast.Name(name), *_]):
            return name
    return ""


def _variables(
    code: EditableFile, node: ast.expr, kind: str, negation: str = ""
) -> dict[str, float]:
    """Return the variables in scope that held a kind of value, such as "number", each with a cost.

    They might replace a literal, and a lower cost means a likelier fix. If a `negation` such as "-"
    is given, each variable is also offered with that prefix.
    """
    names = [name for name in code.variables_at(node) if kind in code.kinds_of(name)]
    costs = dict.fromkeys(names, 3.2)
    if negation:
        costs |= {f"{negation}{name}": 3.8 for name in names}
    return costs


def _add_entry(code: EditableFile, table: ast.expr, entries: list[ast.expr]) -> Iterator[CodeEdit]:
    """Yield edits that add a missing entry to a list, tuple or set literal."""
    missing = _missing_entries(code, table, entries)
    end = code.span(entries[-1])[1]
    for entry in missing:
        yield code.edit("table", 2.0, entries[-1], (end, end, f", {entry}"))


def _missing_entries(
    code: EditableFile, table: ast.expr, entries: list[ast.expr]
) -> Sequence[object]:
    """Return the integers, or rows of integers, that may be missing from a list, tuple or set.

    `table` is that literal, and `entries` are its elements.
    """
    numbers = _integers(entries)
    is_row_of_a_table = isinstance(code.parent[table], (ast.List, ast.Tuple))
    if numbers and not is_row_of_a_table:
        low, high = min(numbers), min(max(numbers), min(numbers) + 12)
        return [number for number in range(low - 1, high + 2) if number not in numbers]

    rows = [_integers(getattr(entry, "elts", ())) for entry in entries]
    if len(rows) > 1 and all(rows) and len({len(row) for row in rows}) == 1:
        row_type = list if isinstance(entries[-1], ast.List) else tuple
        similar = _similar_rows(rows)
        return [row_type(row) for row in similar if row not in rows and row[::-1] not in rows]
    return []


def _integers(nodes: Sequence[ast.expr]) -> tuple[int, ...]:
    """Return the values of the nodes if they are all integer literals, and otherwise ()."""
    integers = tuple(number for number in map(literal_number, nodes) if type(number) is int)
    return integers if len(integers) == len(nodes) else ()


def _similar_rows(rows: Sequence[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    """Yield all tuples of integers of the same sort as `rows`: directions or lines on a board.

    A direction is a pair such as (0, -1). A line has evenly spaced squares, such as (0, 4, 8).
    """
    values, width = {value for row in rows for value in row}, len(rows[0])
    largest = max(values)
    if width == 2 and values <= {-1, 0, 1}:
        yield from (row for row in product((-1, 0, 1), repeat=2) if any(row))
    elif width > 2 and min(values) >= 0 and largest <= 16:
        last_square = max(largest, 8)  # The board is at least that of tic-tac-toe.
        for first, step in product(range(largest + 1), range(1, largest)):
            if first + step * (width - 1) <= last_square:
                yield tuple(first + step * n for n in range(width))
