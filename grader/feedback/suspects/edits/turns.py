"""Edits for game code that ignores whose turn it is, or how many moves away a win is."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import (
    ANY,
    PRODUCT,
    SIGN,
    SUM,
    CodeEdit,
    EditableFile,
    parameters_of,
)

_GAME_METHODS = ("moves", "evaluate", "winner", "to_move", "play")
"""The methods of a game whose first argument is a state."""
_SCORING_FUNCTIONS = ("evaluate", "winner", "estimate")
_MAX_ALTERNATIVES = 4


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits that make an expression depend on the player to move, or on the depth."""
    if isinstance(node, ast.Name) and "WIN" in node.id:
        yield from _prefer_sooner_win(code, node)
    if isinstance(node, (ast.Name, ast.Attribute)):
        yield from _ask_the_game(code, node)
    if isinstance(node, ast.Call) and not isinstance(code.parent[node], ast.Expr):
        yield from _depend_on_player(code, node)


def _prefer_sooner_win(code: EditableFile, node: ast.Name) -> Iterator[CodeEdit]:
    """Yield edits that change `WIN` to `WIN - depth` or `WIN + depth`."""
    if function := code.function_of(node):
        for name in parameters_of(function):
            if "number" in code.kinds_of(name):
                for text in (f"{node.id} - {name}", f"{node.id} + {name}"):
                    yield code.replace("result", 2.6, node, text, SUM)


def _ask_the_game(code: EditableFile, node: ast.Name | ast.Attribute) -> Iterator[CodeEdit]:
    """Yield edits that add a forgotten call of a game's method.

    A move becomes `game.play(state, move)`, or a fixed player becomes `game.to_move(state)`.
    """
    parent, text = code.parent[node], code.text_of(node)
    is_stored = isinstance(parent, (ast.Assign, ast.Dict, ast.keyword))
    for game, state in _games_and_states(code, node):
        if getattr(parent, "args", None) == [node] and text != state:
            yield code.replace("shape", 3.0, node, f"{game}.play({state}, {text})")
        elif isinstance(parent, ast.keyword) and parent.arg == "key":
            key = f"lambda move: {text}({game}.play({state}, move))"
            yield code.replace("shape", 2.4, node, key, ANY)
        elif is_stored and isinstance(node.ctx, ast.Load) and code.may_be(node, "number"):
            yield code.replace("sign", 2.6, node, f"{game}.to_move({state})")


def _depend_on_player(code: EditableFile, call: ast.Call) -> Iterator[CodeEdit]:
    """Yield edits that choose between `max` and `min` by player, or change a score's sign."""
    name = last_name(call.func)
    if name in ("max", "min"):
        for sign, condition in _ways_to_tell_player(code, call):
            cost = 2.2
            if sign.startswith("("):  # The sign comes from a variable, and not from the game.
                cost += 1
            for text in (f"max if {condition} else min", f"min if {condition} else max"):
                yield code.replace("sign", cost, call.func, text, ANY)
    elif name == "to_move" and not isinstance(code.parent[call], ast.Compare):
        yield code.replace("sign", 1.2, call, f"-{code.text_of(call)}", SIGN)
    elif name in (*code.functions, *_SCORING_FUNCTIONS) and code.may_be(call, "number"):
        for sign, _ in _ways_to_tell_player(code, call):
            yield code.replace("sign", 2.0, call, f"{sign} * {code.text_of(call, SIGN)}", PRODUCT)


def _games_and_states(code: EditableFile, node: ast.expr) -> list[tuple[str, str]]:
    """Return the (game, state) pairs that the function around a node uses, as source text.

    For example, `game.moves(board)` gives ("game", "board").
    """
    return _games_and_states_in(code, code.function_of(node) or node)


@lru_cache(maxsize=64)
def _games_and_states_in(code: EditableFile, scope: ast.AST) -> list[tuple[str, str]]:
    found = []
    for node in ast.walk(scope):
        match node:
            case ast.Call(ast.Attribute(game, name), [state, *_]) if name in _GAME_METHODS:
                found.append((code.text_of(game), code.text_of(state)))
            case ast.Assign([ast.Name() as state], ast.Call(ast.Attribute(game, "after"))):
                found.append((code.text_of(game), code.text_of(state)))
    return list(dict.fromkeys(found))[:_MAX_ALTERNATIVES]


def _ways_to_tell_player(code: EditableFile, node: ast.expr) -> list[tuple[str, str]]:
    """Return the ways in which code at a node could tell whose turn it is.

    Each is a pair of expressions: one that is 1 or -1, and one that is true or false.
    """
    ways = []
    for game, state in _games_and_states(code, node):
        sign = f"{game}.to_move({state})"
        ways.append((sign, f"{sign} > 0"))
    conditions = code.variables_holding_only("truth", node)
    if "X" in code.constants:
        conditions += (f'{name} == "X"' for name in code.variables_holding_only("text", node))
    ways += ((f"(1 if {condition} else -1)", condition) for condition in conditions)
    return ways[:_MAX_ALTERNATIVES]
