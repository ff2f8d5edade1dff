"""Edits for code that forgets whose turn it is, or how far off a win is."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import ANY, PRODUCT, SIGN, SUM, Edit, EditableFile

_ASKED_OF_A_STATE = ("moves", "evaluate", "winner", "to_move", "play")
_SCORING = ("evaluate", "winner", "estimate")
_MOST_SIDES = 4


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[Edit]:
    if isinstance(node, ast.Name) and "WIN" in node.id and (function := code.function(node)):
        for each in (each.arg for each in function.args.args if "number" in code.kinds(each.arg)):
            for text in (f"{node.id} - {each}", f"{node.id} + {each}"):  # A sooner win is better.
                yield code.swap("result", 2.6, node, text, SUM)
    if isinstance(node, (ast.Name, ast.Attribute)):
        yield from _stand_ins(code, node)
    if not isinstance(node, ast.Call) or isinstance(code.parent[node], ast.Expr):
        return
    name = last_name(node.func)
    if name in ("max", "min"):
        for sign, is_first in _sides(code, node):
            for pair in (("max", "min"), ("min", "max")):
                text = f"{pair[0]} if {is_first} else {pair[1]}"
                yield code.swap("sign", 2.2 + (sign[0] == "("), node.func, text, ANY)
    elif name == "to_move" and not isinstance(code.parent[node], ast.Compare):
        yield code.swap("sign", 1.2, node, f"-{code.of(node)}", SIGN)
    elif name in (*code.functions, *_SCORING) and code.may_be(node, "number"):
        for sign, _ in _sides(code, node):
            yield code.swap("sign", 2.0, node, f"{sign} * {code.of(node, SIGN)}", PRODUCT)


def _stand_ins(code: EditableFile, node: ast.Name | ast.Attribute) -> Iterator[Edit]:
    """A move for the state that it leads to, or a fixed player for the one to move."""
    parent = code.parent[node]
    is_stored = isinstance(parent, (ast.Assign, ast.Dict, ast.keyword))
    for game, state in _states(code, node):
        if getattr(parent, "args", None) == [node] and code.of(node) != state:
            yield code.swap("shape", 3.0, node, f"{game}.play({state}, {code.of(node)})")
        elif isinstance(parent, ast.keyword) and parent.arg == "key":
            text = f"lambda move: {code.of(node)}({game}.play({state}, move))"
            yield code.swap("shape", 2.4, node, text, ANY)
        elif is_stored and isinstance(node.ctx, ast.Load) and code.may_be(node, "number"):
            yield code.swap("sign", 2.6, node, f"{game}.to_move({state})")


def _states(code: EditableFile, node: ast.expr) -> list[tuple[str, str]]:
    """The games and states that the function around a node works on."""
    return _states_in(code, code.function(node) or node)


@lru_cache(maxsize=64)
def _states_in(code: EditableFile, home: ast.AST) -> list[tuple[str, str]]:
    found = []
    for each in ast.walk(home):
        match each:
            case ast.Call(ast.Attribute(game, name), [state, *_]) if name in _ASKED_OF_A_STATE:
                found.append((code.of(game), code.of(state)))
            case ast.Assign([ast.Name() as state], ast.Call(ast.Attribute(game, "after"))):
                found.append((code.of(game), code.of(state)))
    return list(dict.fromkeys(found))[:_MOST_SIDES]


def _sides(code: EditableFile, node: ast.expr) -> list[tuple[str, str]]:
    """The ways to tell here who moves: as +1 or -1, and as a condition."""
    signs = [f"{game}.to_move({state})" for game, state in _states(code, node)]
    tests = [name for name in code.names(node) if code.kinds(name) == {"truth"}]
    if "X" in code.constants:
        marks = (name for name in code.names(node) if code.kinds(name) == {"text"})
        tests += (f'{name} == "X"' for name in marks)
    sides = [(sign, f"{sign} > 0") for sign in signs]
    return [*sides, *((f"(1 if {test} else -1)", test) for test in tests)][:_MOST_SIDES]
