"""Edits for game code that ignores whose turn it is, or uses a move where a state is needed."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from grader.course.languages.python.outline import last_name
from grader.feedback.suspects.editable_file import CodeEdit, EditableFile
from grader.feedback.suspects.nodes import ANY, FunctionNode, names_in, nodes_in, parameters_of

GAME_METHODS = ("moves", "evaluate", "winner", "to_move", "play")
"""The methods of a game whose first argument is a state."""
_MAX_ALTERNATIVES = 4


def edits_of(code: EditableFile, node: ast.expr) -> Iterator[CodeEdit]:
    """Yield the edits that play a forgotten move, or choose `max` or `min` by the player."""
    if isinstance(node, (ast.Name, ast.Attribute)):
        yield from _play_the_move(code, node)
    elif isinstance(node, ast.Call) and last_name(node.func) in ("max", "min"):
        for sign, condition in _ways_to_tell_player(code, node):
            cost = 2.2
            if sign.startswith("("):  # The sign comes from a variable, and not from the game.
                cost += 1
            for text in (f"max if {condition} else min", f"min if {condition} else max"):
                yield code.replace("side", cost, node.func, text, ANY)


def _play_the_move(code: EditableFile, node: ast.Name | ast.Attribute) -> Iterator[CodeEdit]:
    """Yield edits that turn a move into the state after it, with `game.play(state, move)`."""
    parent, text = code.parent[node], code.text_of(node)
    for game, state in games_and_states(code, node):
        if getattr(parent, "args", None) == [node] and text != state:
            yield code.replace("shape", 3.0, node, f"{game}.play({state}, {text})")
        elif isinstance(parent, ast.keyword) and parent.arg == "key":
            key = f"lambda move: {text}({game}.play({state}, move))"
            yield code.replace("shape", 2.4, node, key, ANY)


def at_the_choice(code: EditableFile, edit: CodeEdit) -> CodeEdit:
    """Move an edit's line to where the best move is chosen, if it gives each move's value a sign.

    That edit makes a choice that suits only one player suit both. The student's bug is the choice.
    """
    match edit.statement, code.function_of(edit.statement):
        case ast.Assign([target]), ast.FunctionDef() as function:
            pass
        case _:
            return edit
    signs = [sign for sign, _ in _ways_to_tell_player(code, edit.node)]
    is_recursive = code.text_of(function).count(f"{function.name}(") > 1
    if is_recursive or not any(sign in edit.replacements[0][2] for sign in signs):
        return edit
    variable = code.text_of(target).partition("[")[0]
    for later in code.statements:
        if code.function_of(later) is function and later.lineno > edit.line:
            for node in code.expressions_of(later):
                if _is_choice(node) and variable in names_in(node):
                    return edit._replace(line=node.lineno, node=node, topic="side")
    return edit


def _is_choice(node: ast.expr) -> bool:
    if isinstance(node, ast.Compare):
        return isinstance(node.ops[0], (ast.Gt, ast.GtE, ast.Lt, ast.LtE))
    return isinstance(node, ast.Call) and last_name(node.func) in ("max", "min")


def players_to_move(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield the ways in which code at a node could ask the game who is to move, at no cost."""
    return ((f"{game}.to_move({state})", 0) for game, state in games_and_states(code, node))


def player_signs(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield expressions that are 1 for one player and -1 for the other, at no cost."""
    return ((sign, 0) for sign, _ in _ways_to_tell_player(code, node))


def games_and_states(code: EditableFile, node: ast.AST) -> list[tuple[str, str]]:
    """Return the (game, state) pairs that the function around a node uses, as source text.

    For example, `game.moves(board)` gives ("game", "board").
    """
    return _games_and_states_in(code, code.function_of(node) or node)


@lru_cache(maxsize=64)
def _games_and_states_in(code: EditableFile, scope: ast.AST) -> list[tuple[str, str]]:
    found = []
    if isinstance(scope, FunctionNode) and {"game", "state"} <= set(parameters_of(scope)):
        found.append(("game", "state"))
    for node in nodes_in(scope):
        match node:
            case ast.Call(ast.Attribute(game, name), [state, *_]) if name in GAME_METHODS:
                found.append((code.text_of(game), code.text_of(state)))
            case ast.Assign([ast.Name() as state], ast.Call(ast.Attribute(game, "after"))):
                found.append((code.text_of(game), code.text_of(state)))
    return list(dict.fromkeys(found))[:_MAX_ALTERNATIVES]


def _ways_to_tell_player(code: EditableFile, node: ast.AST) -> list[tuple[str, str]]:
    """Return the ways in which code at a node could tell whose turn it is.

    Each is a pair of expressions: one that is 1 or -1, and one that is true or false.
    """
    ways = [(sign, f"{sign} > 0") for sign, _ in players_to_move(code, node)]
    conditions = code.variables_holding_only("truth", node)
    if "X" in code.constants:
        conditions += (f'{name} == "X"' for name in code.variables_holding_only("text", node))
    ways += ((f"(1 if {condition} else -1)", condition) for condition in conditions)
    return ways[:_MAX_ALTERNATIVES]
