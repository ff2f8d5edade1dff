"""Behind a cache. A win loses a point for each level it is passed up. Any best move will do."""

import random
from functools import cache
from typing import Any

from grader.games import WIN, Game


@cache
def search(game: Game, state: Any, depth: int) -> float:
    if depth == 0 or not game.moves(state):
        return game.evaluate(state)
    sign = game.to_move(state)
    return sign * max(sign * after(game, state, move, depth) for move in game.moves(state))


def after(game: Game, state: Any, move: Any, depth: int) -> float:
    value = search(game, game.play(state, move), depth - 1)
    if abs(value) > WIN - 100:
        return value - 1 if value > 0 else value + 1
    return value


def choose_move(game: Game, state: Any, depth: int) -> Any:
    best = search(game, state, depth)
    return random.choice([m for m in game.moves(state) if after(game, state, m, depth) == best])
