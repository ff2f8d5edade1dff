"""The live demos that a lesson may have, and what each one's block must hold. See docs/demos.md.

A page checks what its reader types against the same limits, in `templates/demos/`.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

_MOST_NODES, _MOST_LEVELS, _LARGEST = 150, 6, 999

_Check = Callable[[Any], None]


class _Fault(Exception):
    """Its message is a sentence for the lesson's author."""


def _insist(is_fine: object, message: str) -> None:
    if not is_fine:
        raise _Fault(message)


def _walk(root: Any, children_of: Callable[[Any, int], list[Any]]) -> None:
    """Visits a tree level by level, for as long as it is small enough to draw."""
    nodes = [(root, 0)]
    for node, level in nodes:
        _insist(level <= _MOST_LEVELS, f"It is too deep. The limit is {_MOST_LEVELS} moves.")
        nodes += [(child, level + 1) for child in children_of(node, level)]
        _insist(len(nodes) <= _MOST_NODES, f"It is too large. The limit is {_MOST_NODES} nodes.")


def _value(value: Any) -> None:
    _insist(
        type(value) is int and abs(value) <= _LARGEST,
        f"Each value must be a whole number from -{_LARGEST} to {_LARGEST}.",
    )


def _tree(tree: Any) -> None:
    def children_of(node: Any, _: int) -> list[Any]:
        if not isinstance(node, list):
            _value(node)
            return []
        _insist(node, "No list may be empty.")
        return node

    _walk(tree, children_of)


def _guesses(tree: Any) -> None:
    def children_of(node: Any, _: int) -> list[Any]:
        if not isinstance(node, list):
            _value(node)
            return []
        _insist(len(node) >= 2, "Each list needs a guess, and then at least one child.")
        _value(node[0])
        return node[1:]

    _insist(isinstance(tree, list), "The root needs a guess and a move.")
    _walk(tree, children_of)


def _positions(game: Any) -> None:
    def is_name(text: Any) -> bool:
        return isinstance(text, str) and bool(re.fullmatch("[A-Za-z]{1,3}", text))

    def children_of(node: Any, level: int) -> list[Any]:
        if not is_name(node):
            return []
        _insist(node in game, f'A move leads to "{node}", which is not listed.')
        is_level = levels.setdefault(node, level) == level
        _insist(is_level, f'Keep "{node}" on one level, with no way back to it.')
        return list(game[node])

    levels: dict[str, int] = {}
    _insist(isinstance(game, dict) and game, "List at least one position.")
    for name, moves in game.items():
        _insist(is_name(name), "A name has 1 to 3 letters.")
        _insist(isinstance(moves, list) and moves, f'"{name}" needs a list of moves.')
        for move in moves:
            if not is_name(move):
                _insist(not isinstance(move, str), "A name has 1 to 3 letters.")
                _value(move)
    _walk(next(iter(game)), children_of)


def _settings(start: Any, **wanted: _Check | tuple[float, float]) -> None:
    """A pair is the range of a number, which must be whole if the ends are."""
    keys = ", ".join(f'"{key}"' for key in wanted)
    _insist(isinstance(start, dict) and start.keys() == wanted.keys(), f"Its keys are {keys}.")
    for key, rule in wanted.items():
        if callable(rule):
            rule(start[key])
            continue
        least, most = rule
        kind = "whole number" if type(most) is int else "number"
        is_fine = type(start[key]) in (int, type(most)) and least <= start[key] <= most
        _insist(is_fine, f'"{key}" must be a {kind} from {least:g} to {most:g}.')


def _takes(takes: Any) -> None:
    are_digits = isinstance(takes, list) and all(type(n) is int and 1 <= n <= 9 for n in takes)
    _insist(
        are_digits and 1 <= len(set(takes)) == len(takes) <= 4,
        '"takes" must list 1 to 4 different numbers from 1 to 9.',
    )


def _memo(start: Any) -> None:
    _settings(start, sticks=(0, 30), takes=_takes)


def _horizon(start: Any) -> None:
    _settings(start, tree=_guesses, depth=(1, _MOST_LEVELS))


def _mcts(start: Any) -> None:
    _settings(start, sticks=(1, 15), takes=_takes, playouts=(2, 100), c=(0.0, 10.0), seed=(0, 9999))
    _insist(min(start["takes"]) <= start["sticks"], "MAX has no move. Add a smaller take.")


_TREE = _tree, "a demo holds a tree, such as [[3, 5], [2, 9]]"
_DEMOS: dict[str, tuple[_Check, str]] = {
    "both-ways": _TREE,
    "memo": (_memo, 'this demo holds a pile, such as {"sticks": 6, "takes": [1, 2, 3]}'),
    "window": _TREE,
    "horizon": (
        _horizon,
        'this demo holds guesses, such as {"tree": [0, [6, 2, 7], [4, 5, 4]], "depth": 1}',
    ),
    "order": _TREE,
    "table": (_positions, 'this demo holds a game, such as {"A": ["b", 5], "b": [3, 4]}'),
    "mcts": (
        _mcts,
        "this demo holds a search, such as "
        '{"sticks": 5, "takes": [1, 2], "playouts": 12, "c": 1.4, "seed": 1}',
    ),
}
"""In the order of their scripts, of which a later one may use an earlier."""

NAMES = tuple(_DEMOS)
SCRIPTS = tuple(
    Path(__file__).with_name("templates") / "demos" / f"{name}.js" for name in ("shared", *NAMES)
)


def fault_in(name: str, text: str) -> str:
    """What is wrong with a demo's block. Empty if nothing is."""
    check, holds = _DEMOS[name]
    try:
        check(json.loads(text))
    except _Fault as fault:
        detail = str(fault)
    except (ValueError, RecursionError):
        detail = "This block cannot be read as JSON."
    else:
        return ""
    return f"{holds}. {detail}"
