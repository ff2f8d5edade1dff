"""The kind of an entry seems to be decided from alpha or beta after the loop has moved them.
Which window was the position searched with?
"""

import math
from typing import Any

from grader.games import MAX, Game


def table_search(game: Game, state: Any, depth: int) -> float:
    table: dict[Any, tuple[float, str]] = {}

    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or not game.moves(state):
            return game.evaluate(state)
        if (state, depth) in table:
            value, kind = table[state, depth]
            if kind == "exact" or (value >= beta if kind == "lower" else value <= alpha):
                return value
        is_max = game.to_move(state) == MAX
        best = -math.inf if is_max else math.inf
        for move in game.moves(state):
            value = search(game.play(state, move), depth - 1, alpha, beta)
            if is_max:
                best = max(best, value)
                alpha = max(alpha, best)
            else:
                best = min(best, value)
                beta = min(beta, best)
            if alpha >= beta:
                break
        kind = "upper" if best <= alpha else "lower" if best >= beta else "exact"
        table[state, depth] = best, kind
        return best

    return search(state, depth, -math.inf, math.inf)
