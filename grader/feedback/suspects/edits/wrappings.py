"""Edits that wrap a value in one more operation, as in `x + 1` or `x[0]`, or that remove one."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.feedback.suspects.editable_file import (
    ATOM,
    NOT,
    PRODUCT,
    SIGN,
    SUM,
    CodeEdit,
    EditableFile,
    FunctionNode,
    literal_number,
    parameters_of,
    precedence_of,
)
from grader.feedback.suspects.questions import EditTopic


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits that add an operation to a computed value, or remove its outermost one."""
    if not code.is_value(node):
        return
    yield from _unwrap(code, node)
    is_in_attribute_or_unary = isinstance(code.parent[node], (ast.Attribute, ast.UnaryOp))
    if literal_number(node) is None and not is_in_attribute_or_unary:
        yield from _negate_truth_value(code, node)
        yield from _adjust_number(code, node)
    if not isinstance(node, (ast.Compare, ast.BoolOp, ast.UnaryOp, ast.Lambda)):
        yield from _convert(code, node)
        yield from _extend_cache_key(code, node)


def _unwrap(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield edits that replace an expression with a part of it, such as `-x` or `f(x)` with `x`."""

    def keep(topic: EditTopic, cost: float, *parts: ast.expr) -> Iterator[CodeEdit]:
        for part in parts:
            yield code.replace(topic, cost, node, code.text_of(part), precedence_of(part))

    match node:
        case ast.UnaryOp(operator, operand) if literal_number(node) is None:
            is_minus = isinstance(operator, ast.USub)
            if not code.is_condition(node):
                # The other player is `-player` or `not player`, and students mix these up.
                prefix, kind = ("not ", "truth") if is_minus else ("-", "number")
                cost = 1.0 if kind in code.kinds_of(operand) else 4.0
                yield code.replace("sign", cost, node, prefix + code.text_of(operand, SIGN), NOT)
            yield from keep("sign" if is_minus else "condition", 1.6, operand)
        case ast.BinOp(left, _, right):
            operands = [each for each in (left, right) if not literal_number(each)]
            yield from keep("arithmetic", 2.2, *operands)
        case ast.BoolOp(operator, clauses):
            separator = " or " if isinstance(operator, ast.Or) else " and "
            for kept in combinations(clauses, len(clauses) - 1):
                text = separator.join(code.text_of(each, precedence_of(node)) for each in kept)
                yield code.replace("condition", 2.4, node, text, precedence_of(node))
        case ast.Call(ast.Name("min" | "max"), [one, other]):
            yield from keep("choice", 3.8, one, other)
        case ast.Call(ast.Name(name), [first, *_]):
            yield from keep("choice", 3.6 if name in code.functions else 2.6, first)
        case ast.Call(ast.Attribute(value), []) | ast.Attribute(value):
            yield from keep("shape", 3.3, value)
        case ast.Subscript(value, ast.Slice()):
            yield from keep("range", 1.8, value)
        case ast.Subscript(value, index):
            yield from keep("shape", 2.8, value, index)
        case ast.IfExp(_, if_true, if_false):
            yield from keep("condition", 3.0, if_true, if_false)
        case ast.List([only]) | ast.Tuple([only]):
            yield from keep("shape", 3.0, only)


def _called_name(node: ast.AST) -> str:
    """Return "f" if the node is a call such as `f(x)`, and otherwise ""."""
    match node:
        case ast.Call(ast.Name(name)):
            return name
    return ""


def _is_passed_on(code: EditableFile, node: ast.expr) -> bool:
    """Return whether a value is returned, or is an argument to one of the file's functions."""
    parent = code.parent[node]
    return isinstance(parent, ast.Return) or _called_name(parent) in code.functions


def _negate_truth_value(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield an edit that puts `not` before a value that may be a bool, and is not a condition."""
    kinds, is_passed_on = code.kinds_of(node), _is_passed_on(code, node)
    may_be_truth = "truth" in kinds or (not kinds and is_passed_on)
    if may_be_truth and not code.is_condition(node):
        cost = 1.5 if is_passed_on else 2.8
        if not kinds:
            cost += 2
        yield code.replace("sign", cost, node, f"not {code.text_of(node, NOT)}", NOT)


def _adjust_number(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield edits that add or subtract 1, change the sign, or combine a number with a variable."""
    parent = code.parent[node]
    is_indexed = isinstance(parent, ast.Subscript) and parent.value is node
    if is_indexed or not code.may_be(node, "number"):
        return
    extra_cost = 0.0 if code.kinds_of(node) else 0.6
    if isinstance(parent, ast.BinOp):
        extra_cost += 1.5

    is_bound = _called_name(parent) == "range" or isinstance(parent, ast.Slice)
    is_index = isinstance(parent, ast.Subscript)
    calls_index_method = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "index"
    if is_bound or calls_index_method:
        cost = 1.2
    elif is_index or _called_name(parent) in code.functions:
        cost = 2.3
    else:
        cost = 3.0
    topic: EditTopic = "range" if is_bound else "count"
    for step in ("+ 1", "- 1"):
        yield code.replace(topic, extra_cost + cost, node, f"{code.text_of(node, SUM)} {step}", SUM)
    if is_bound or is_index:
        return

    if _called_name(node) in code.functions:
        cost = 1.5
    elif _is_passed_on(code, node):
        cost = 2.0
    else:
        cost = 3.2
    yield code.replace("sign", extra_cost + cost, node, f"-{code.text_of(node, SIGN)}", SIGN)

    if isinstance(parent, (ast.Return, ast.Assign, ast.AugAssign, ast.GeneratorExp, ast.ListComp)):
        for name in code.variables_holding_only("number", node):
            text = f"{name} * {code.text_of(node, SIGN)}"
            yield code.replace("arithmetic", 3.6, node, text, PRODUCT)
            for operator, precedence in (("+", SUM), ("-", SUM), ("/", PRODUCT)):
                text = f"{code.text_of(node, precedence)} {operator} {name}"
                yield code.replace("arithmetic", 4.6, node, text, precedence)


def _convert(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield edits that turn a value into a related one, such as its length, an item or a copy."""
    parent, kinds = code.parent[node], code.kinds_of(node)
    text, atom = code.text_of(node), code.text_of(node, ATOM)
    is_looped_over = getattr(parent, "iter", None) is node
    costs: dict[str, float] = {}  # By the new text.

    if code.may_be(node, "sequence", "text") and not isinstance(parent, ast.Attribute):
        extra_cost = 0.0 if kinds else 1.2
        for form, cost in _sequence_forms(code, node, is_looped_over).items():
            costs[form] = cost + extra_cost
    if isinstance(node, (ast.Name, ast.Subscript)) and len(kinds) > 1:
        # The student may have used a subtree where its value is needed.
        for name, function in code.functions.items():
            if len(function.args.args) - len(function.args.defaults) == 1:
                costs[f"{name}({text})"] = 2.6
    if is_looped_over and "number" in kinds:
        costs[f"range({text})"] = 1.0
    if isinstance(getattr(parent, "op", None), ast.Add) or isinstance(parent, ast.Return):
        discount = 2.6 if _seems_to_need_a_collection(code, node) else 0.0
        costs[f"[{text}]"] = 4.8 - discount
        costs[f"({atom},)"] = 5.2 - discount
    if "text" in kinds or isinstance(parent, ast.Assign):
        costs |= {f"int({text})": 4.2, f"{atom}.lower()": 5.0, f"{atom}.strip()": 5.2}

    for form, cost in costs.items():
        yield code.replace("range" if is_looped_over else "shape", cost, node, form)


def _sequence_forms(code: EditableFile, node: ast.expr, is_looped_over: bool) -> dict[str, float]:
    """Return expressions for an item, slice, copy or other form of a sequence, each with a cost.

    The keys are source text. A lower cost means a likelier fix.
    """
    parent, text = code.parent[node], code.text_of(node, ATOM)
    costs = {f"{text}[0]": 3.3, f"{text}[1]": 3.3, f"len({text})": 4.0, f"{text}[-1]": 4.6}
    if is_looped_over:
        costs |= {f"{text}[:]": 2.2, f"range(len({text}))": 2.4, f"enumerate({text})": 3.2}
        costs |= {f"{text}[::-1]": 3.2, f"{text}[1:]": 3.4, f"sorted({text})": 3.4}
    elif isinstance(parent, (ast.Return, ast.Assign, ast.Call)):
        costs |= {f"{text}[:]": 3.6, f"list({text})": 3.6, f"tuple({text})": 4.0}
        costs |= {f"{text}[::-1]": 3.4, f"sorted({text})": 4.4, f"{text}[1:]": 4.6}
    if isinstance(parent, ast.Return):
        costs |= {f"{text}[:{name}]": 3.6 for name in code.variables_holding_only("number", node)}
    return costs


def _seems_to_need_a_collection(code: EditableFile, node: ast.expr) -> bool:
    """Return whether a value that is added or returned seems to be no part of plain arithmetic."""
    parent = code.parent[node]
    if not isinstance(parent, ast.Return) and code.kinds_of(parent) - {"number"}:
        return True
    return not code.may_be(getattr(parent, "target", node), "number")


def _extend_cache_key(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield edits that add a forgotten parameter to the key of a cache."""
    parent, function = code.parent[node], code.function_of(node)
    if not function or not _is_cache_key(code, node):
        return
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    key = ", ".join(code.text_of(part) for part in parts)
    cost = 1.4 if isinstance(parent, ast.Assign) else 2.0
    outer_functions = [each for each in code.ancestors(function) if isinstance(each, FunctionNode)]
    for each in (function, *outer_functions):
        for name in parameters_of(each):
            if name not in key.split(", ") and not code.kinds_of(name) & {"table", "function"}:
                yield code.replace("key", cost, node, f"({key}, {name})")


def _is_cache_key(code: EditableFile, node: ast.expr) -> bool:
    """Return whether a value is looked up in a dict or set, or assigned to a name like `key`."""
    match code.parent[node]:
        case ast.Subscript(table, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [table]):
            # A variable that is called `key` is edited where it is assigned.
            is_named_key = "key" in code.text_of(key)
            return key is node and "table" in code.kinds_of(table) and not is_named_key
        case ast.Assign([ast.Name(name)]):
            return "key" in name.lower()
    return False
