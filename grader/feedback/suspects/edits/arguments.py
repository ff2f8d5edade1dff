"""Edits of a call's arguments: swap two, remove one, add one, or pass a parameter on."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.nodes import FunctionNode, names_in, parameters_of
from grader.feedback.suspects.topics import EditTopic

_MAX_SWAPPED_ARGUMENTS = 6


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits of a call's arguments. Also swap `a` and `b` in `(a, b)`."""
    match node:
        case ast.Call():
            name = last_name(node.func)
            if name not in ("min", "max"):
                yield from _swap_arguments(code, node, name)
            yield from _remove_argument(code, node, name)
            yield from _add_argument(code, node, name)
        case ast.Tuple([one, other]):
            yield code.swap("pair", 3.0, one, other)


def _parameters_without_self(function: FunctionNode) -> list[str]:
    return [name for name in parameters_of(function) if name != "self"]


def _swap_arguments(code: EditableFile, call: ast.Call, name: str) -> Iterator[CodeEdit]:
    """Yield an edit for each pair of positional arguments, which swaps them."""
    callee = code.functions.get(name)
    parameters = _parameters_without_self(callee) if callee else []
    # An argument that mentions the name of its parameter is probably in the right position.
    well_placed = {
        argument
        for argument, parameter in zip(call.args, parameters, strict=False)
        if parameter in re.findall(r"\w+", code.text_of(argument))
    }
    for one, other in combinations(call.args[:_MAX_SWAPPED_ARGUMENTS], 2):
        may_be_same_kind = code.may_be(one, *code.kinds_of(other)) or not code.kinds_of(other)
        cost = 2.2 if may_be_same_kind else 3.5
        if {one, other} <= well_placed and callee is not code.function_of(call):
            cost += 1.5
        yield code.swap("argument", cost, one, other)


def _remove_argument(code: EditableFile, call: ast.Call, name: str) -> Iterator[CodeEdit]:
    """Yield edits that remove a call's last argument or one of its keyword arguments.

    In a call of `min` or `max`, any argument but the first can be removed.
    """
    arguments = [*call.args, *call.keywords]
    for previous, argument in pairwise(arguments):
        if argument is arguments[-1] or isinstance(argument, ast.keyword) or name in ("min", "max"):
            removal = (code.span(previous)[1], code.span(argument)[1], "")
            yield code.edit("argument", 2.8, argument, removal)
    if callee := code.functions.get(name):  # Leave all the optional parameters at their defaults.
        required = len(_parameters_without_self(callee)) - len(callee.args.defaults)
        if 0 < required < len(arguments):
            removal = (code.span(arguments[required - 1])[1], code.span(arguments[-1])[1], "")
            yield code.edit("argument", 1.8, call, removal)


def _add_argument(code: EditableFile, call: ast.Call, name: str) -> Iterator[CodeEdit]:
    """Yield edits that supply a forgotten argument, such as `key=` or a parameter to pass on."""
    if call.args and code.span(call.args[0])[1] == code.span(call)[1]:
        return  # The only argument is a generator, which shares the call's parentheses.
    costs: dict[str, float] = {}  # By the text that is added after the last argument.
    if name in ("sort", "sorted", "min", "max"):
        keys = ["key=lambda item: item[1]", "key=lambda item: item[0]"]
        costs |= dict.fromkeys(keys, 2.8)
        if name in ("sort", "sorted"):
            costs["reverse=True"] = 1.5
            costs |= {f"{key}, reverse=True": 3.5 for key in keys}
    if (callee := code.functions.get(name)) and not call.keywords:
        parameters = _parameters_without_self(callee)
        yield from _pass_parameters_on(code, call, parameters)
        if omitted := parameters[len(call.args) :]:
            costs |= dict.fromkeys([*code.variables_at(call), "0", "1", "True", "False"], 3.2)
            costs |= {", ".join(omitted): 1.2, f"{omitted[0]} + 1": 2.5, f"{omitted[0]} - 1": 3.0}
            costs[", ".join(f"-{each}" for each in reversed(omitted))] = 2.0  # `-beta, -alpha`

    end = code.span(call)[1] - 1
    comma = ", " if call.args or call.keywords else ""
    keywords = {each.arg for each in call.keywords}
    for text, cost in costs.items():
        if keywords.isdisjoint(re.findall(r"(\w+)=", text)):
            topic: EditTopic = "sorting" if "key=" in text or "reverse=" in text else "argument"
            yield code.edit(topic, cost, call, (end, end, comma + text))


def _pass_parameters_on(
    code: EditableFile, call: ast.Call, parameters: list[str]
) -> Iterator[CodeEdit]:
    """Yield edits that make a recursive call pass on the caller's parameter, perhaps changed.

    For example, `minimax(child, True)` becomes `minimax(child, not is_max)`.
    """
    pairs = [
        (argument, parameter)
        for argument, parameter in zip(call.args, parameters, strict=False)
        if parameter in code.variables_at(call)
    ]
    for argument, name in pairs:
        if name not in names_in(argument):
            negated = f"not {name}" if code.may_be(name, "truth") else f"-{name}"
            for text in (name, negated, f"{name} + 1", f"{name} - 1"):
                yield code.replace("argument", 2.3, argument, text)
    # Two neighbouring arguments become `alpha, beta` or `-beta, -alpha`.
    for (one, first), (other, second) in pairwise(pairs):
        for one_text, other_text in ((first, second), (f"-{second}", f"-{first}")):
            if code.text_of(one) != one_text and code.text_of(other) != other_text:
                both = (*code.span(one), one_text), (*code.span(other), other_text)
                yield code.edit("argument", 2.4, call, *both)
