"""Edits of what a call is given: in another order, one fewer, or one more."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import (
    Edit,
    EditableFile,
)


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    match node:
        case ast.Call():
            yield from _arguments(code, node)
        case ast.Tuple([one, other]) | ast.Subscript(ast.Subscript(_, one), other):
            yield code.exchange("argument", 3.0, one, other)


def _arguments(code: EditableFile, call: ast.Call) -> Iterator[Edit]:
    name = last_name(call.func)
    end, given = code.span(call)[1] - 1, [*call.args, *call.keywords]
    comma = ", " * bool(given)
    if name not in ("min", "max"):
        own = code.functions.get(name)
        names = [each.arg for each in own.args.args if each.arg != "self"] if own else []
        named = {
            a for a, n in zip(call.args, names, strict=False) if n in re.findall(r"\w+", code.of(a))
        }
        for one, other in combinations(call.args[:6], 2):
            is_alike = code.may_be(one, *code.kinds(other)) or not code.kinds(other)
            cost = (2.2 if is_alike else 3.5) + 1.5 * (
                {one, other} <= named and own is not code.function(call)
            )
            yield code.exchange("argument", cost, one, other)
    for earlier, each in pairwise(given):
        if each is given[-1] or isinstance(each, ast.keyword) or name in ("min", "max"):
            yield code.edit("argument", 2.8, each, (code.span(earlier)[1], code.span(each)[1], ""))
    if name in ("min", "max", "range") and len(call.args) > 1:
        start, following = (code.span(each)[0] for each in call.args[:2])
        yield code.edit(
            "range" if name == "range" else "argument", 3.0, call, (start, following, "")
        )
    more: dict[str, float] = {}
    if name in ("sort", "sorted", "min", "max"):
        keys = ["key=lambda item: item[1]", "key=lambda item: item[0]"]
        more |= dict.fromkeys(keys, 2.8)
        if name.startswith("sort"):
            more |= {"reverse=True": 1.5} | {f"{key}, reverse=True": 3.5 for key in keys}
    if name == "range" and len(call.args) == 1:
        at = code.span(call.args[0])[0]
        yield code.edit("range", 2.0, call, (at, at, "1, "))
    if (own := code.functions.get(name)) and not call.keywords:
        wanted = [each.arg for each in own.args.args if each.arg != "self"]
        yield from _passed_on(code, call, wanted)
        left = wanted[len(call.args) :]
        if left:
            more |= dict.fromkeys([*code.names(call), "0", "1", "True", "False"], 3.2)
            more |= {", ".join(left): 1.2, f"{left[0]} + 1": 2.5, f"{left[0]} - 1": 3.0}
            more |= {", ".join(f"-{each}" for each in left[::-1]): 2.0}
    keywords = {each.arg for each in call.keywords}
    for text, cost in more.items():
        if keywords.isdisjoint(re.findall(r"(\w+)=", text)):
            yield code.edit("argument", cost, call, (end, end, comma + text))


def _passed_on(code: EditableFile, call: ast.Call, wanted: list[str]) -> Iterator[Edit]:
    """A recursive call that has a fixed value where its own parameter should go on, changed."""
    pairs = [(a, n) for a, n in zip(call.args, wanted, strict=False) if n in code.names(call)]
    for argument, name in pairs:
        if not any(getattr(each, "id", None) == name for each in ast.walk(argument)):
            flipped = f"not {name}" if code.may_be(name, "truth") else f"-{name}"
            for text in (name, flipped, f"{name} + 1", f"{name} - 1"):
                yield code.swap("argument", 2.3, argument, text)
    for (one, first), (other, second) in pairwise(pairs):
        for texts in ((first, second), (f"-{second}", f"-{first}")):
            if code.of(one) != texts[0] and code.of(other) != texts[1]:
                both = (*code.span(one), texts[0]), (*code.span(other), texts[1])
                yield code.edit("argument", 2.4, call, *both)
