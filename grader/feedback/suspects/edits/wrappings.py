"""Edits that do one thing more to a value, or one thing less."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.feedback.suspects.editable_file import (
    ATOM,
    NOT,
    PRODUCT,
    SIGN,
    SUM,
    Edit,
    EditableFile,
    Function,
    binding_of,
    number_in,
)
from grader.feedback.suspects.questions import Topic


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    if code.is_value(node):
        yield from _inner_parts(code, node)
        yield from _adjustments(code, node)
        yield from _shapes(code, node)


def _inner_parts(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    """Something that was done to a value, and should not have been."""
    topic: Topic
    match node:
        case ast.UnaryOp(operator, operand) if number_in(node) is None:
            is_sign, cost, parts = isinstance(operator, ast.USub), 1.6, [operand]
            topic = "sign" if is_sign else "condition"
            if not code.is_test(node):  # A player is a sign or a truth value, and not both.
                text = f"{'not ' if is_sign else '-'}{code.of(operand, SIGN)}"
                is_likely = ("truth" if is_sign else "number") in code.kinds(operand)
                yield code.swap("sign", 1.0 if is_likely else 4.0, node, text, NOT)
        case ast.BinOp(left, _, right):
            topic, cost, parts = "arithmetic", 2.2, [e for e in (left, right) if not number_in(e)]
        case ast.BoolOp(operator, values):
            word = " or " if isinstance(operator, ast.Or) else " and "
            for rest in combinations(values, len(values) - 1):
                text = word.join(code.of(each, binding_of(node)) for each in rest)
                yield code.swap("condition", 2.4, node, text, binding_of(node))
            return
        case ast.Call(ast.Name("min" | "max"), [_, _] as parts):
            topic, cost = "choice", 3.8
        case ast.Call(ast.Name(name), [only, *_]):
            topic, cost, parts = "choice", 3.6 if name in code.functions else 2.6, [only]
        case ast.Call(ast.Attribute(value), []) | ast.Attribute(value):
            topic, cost, parts = "shape", 3.3, [value]
        case ast.Subscript(value, index):
            is_slice = isinstance(index, ast.Slice)
            topic, cost = ("range", 1.8) if is_slice else ("shape", 2.8)
            parts = [value] if is_slice else [value, index]
        case ast.IfExp(_, one, other):
            topic, cost, parts = "condition", 3.0, [one, other]
        case ast.List([only]) | ast.Tuple([only]):
            topic, cost, parts = "shape", 3.0, [only]
        case _:
            return
    for part in parts:
        yield code.swap(topic, cost, node, code.of(part), binding_of(part))


def _adjustments(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    """Something that was not done to a number or a truth value, and should have been."""
    parent, kinds = code.parent[node], code.kinds(node)
    if number_in(node) is not None or isinstance(parent, (ast.Attribute, ast.UnaryOp)):
        return
    called = getattr(getattr(parent, "func", None), "id", "")
    is_passed = called in code.functions or isinstance(parent, ast.Return)
    if ("truth" in kinds or (not kinds and is_passed)) and not code.is_test(node):
        cost = 1.5 if is_passed else 2.8
        yield code.swap("sign", cost + 2 * (not kinds), node, f"not {code.of(node, NOT)}", NOT)
    if not code.may_be(node, "number") or (type(parent) is ast.Subscript and parent.value is node):
        return
    is_bound = called == "range" or isinstance(parent, ast.Slice)
    is_count = is_bound or called in code.functions or isinstance(parent, ast.Subscript)
    doubt = 0.6 * (not kinds) + 1.5 * isinstance(parent, ast.BinOp)
    is_index = getattr(getattr(node, "func", None), "attr", "") == "index"
    for step in ("+ 1", "- 1"):
        cost = doubt + (1.2 if is_bound or is_index else 2.3 if is_count else 3.0)
        topic: Topic = "range" if is_bound else "count"
        yield code.swap(topic, cost, node, f"{code.of(node, SUM)} {step}", SUM)
    if is_bound or isinstance(parent, ast.Subscript):
        return
    is_own_call = getattr(getattr(node, "func", None), "id", "") in code.functions
    cost = doubt + (1.5 if is_own_call else 2.0 if is_passed else 3.2)
    yield code.swap("sign", cost, node, f"-{code.of(node, SIGN)}", SIGN)
    if isinstance(parent, (ast.Return, ast.Assign, ast.AugAssign, ast.GeneratorExp, ast.ListComp)):
        for name in (name for name in code.names(node) if code.kinds(name) == {"number"}):
            yield code.swap("arithmetic", 3.6, node, f"{name} * {code.of(node, SIGN)}", PRODUCT)
            for sign, binding in (("+", SUM), ("-", SUM), ("/", PRODUCT)):
                text = f"{code.of(node, binding)} {sign} {name}"
                yield code.swap("arithmetic", 4.6, node, text, binding)


def _shapes(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    """An item for a collection, a collection for its length or its copy, and the like."""
    parent, text, forms = code.parent[node], code.of(node, ATOM), {}
    if isinstance(node, (ast.Compare, ast.BoolOp, ast.UnaryOp, ast.Lambda)):
        return
    is_looped_over = getattr(parent, "iter", None) is node
    if code.may_be(node, "sequence", "text") and not isinstance(parent, ast.Attribute):
        doubt = 1.2 * (not code.kinds(node))
        forms = {f"{text}[0]": 3.3, f"{text}[1]": 3.3, f"len({text})": 4.0, f"{text}[-1]": 4.6}
        if is_looped_over:
            forms |= {f"{text}[:]": 2.2, f"range(len({text}))": 2.4, f"enumerate({text})": 3.2}
            forms |= {f"{text}[::-1]": 3.2, f"{text}[1:]": 3.4, f"sorted({text})": 3.4}
        elif isinstance(parent, (ast.Return, ast.Assign, ast.Call)):
            forms |= {f"{text}[:]": 3.6, f"list({text})": 3.6, f"tuple({text})": 4.0}
            forms |= {f"{text}[::-1]": 3.4, f"sorted({text})": 4.4, f"{text}[1:]": 4.6}
        if isinstance(parent, ast.Return):
            numbers = (name for name in code.names(node) if code.kinds(name) == {"number"})
            forms |= {f"{text}[:{name}]": 3.6 for name in numbers}
        forms = {form: cost + doubt for form, cost in forms.items()}
    if isinstance(node, (ast.Name, ast.Subscript)) and len(code.kinds(node)) > 1:
        for name, function in code.functions.items():  # A subtree is taken for its value.
            if len(function.args.args) - len(function.args.defaults) == 1:
                forms[f"{name}({code.of(node)})"] = 2.6
    if is_looped_over and "number" in code.kinds(node):
        forms[f"range({code.of(node)})"] = 1.0
    if isinstance(getattr(parent, "op", None), ast.Add) or type(parent) is ast.Return:
        is_collected = type(parent) is not ast.Return and not code.kinds(parent) <= {"number"}
        is_collected = is_collected or not code.may_be(getattr(parent, "target", node), "number")
        forms |= {
            f"[{code.of(node)}]": 4.8 - 2.6 * is_collected,
            f"({text},)": 5.2 - 2.6 * is_collected,
        }
    if "text" in code.kinds(node) or isinstance(parent, ast.Assign):
        forms |= {f"int({code.of(node)})": 4.2, f"{text}.lower()": 5.0, f"{text}.strip()": 5.2}
    for form, cost in forms.items():
        yield code.swap("range" if is_looped_over else "shape", cost, node, form)
    yield from _keys(code, node)


def _keys(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    """A memo's key that leaves out a parameter."""
    match code.parent[node]:
        case ast.Subscript(table, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [table]):
            is_key = key is node and "table" in code.kinds(table) and "key" not in code.of(key)
        case ast.Assign([ast.Name(name)]):
            is_key = "key" in name.lower()
        case _:
            is_key = False
    if is_key and (function := code.function(node)):
        inner = ", ".join(map(code.of, node.elts)) if type(node) is ast.Tuple else code.of(node)
        homes = [function, *(each for each in code.above(function) if isinstance(each, Function))]
        for name in (each.arg for home in homes for each in home.args.args):
            if name not in inner.split(", ") and not code.kinds(name) & {"table", "function"}:
                yield code.swap(
                    "key",
                    1.4 if type(code.parent[node]) is ast.Assign else 2.0,
                    node,
                    f"({inner}, {name})",
                )
