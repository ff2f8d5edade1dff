"""Fail-hard, with `functools.cache` as the table: a bound serves only the window it came from."""

import math
from functools import cache
from typing import Any

from grader.games import Game


def table_search(game: Game, state: Any, depth: int) -> float:
    @cache
    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or not game.moves(state):
            return float(game.to_move(state) * game.evaluate(state))
        for move in game.moves(state):
            value = -search(game.play(state, move), depth - 1, -beta, -alpha)
            if value >= beta:
                return beta
            alpha = max(alpha, value)
        return alpha

    return game.to_move(state) * search(state, depth, -math.inf, math.inf)
