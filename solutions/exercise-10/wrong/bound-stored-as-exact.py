"""A result that was only a bound seems to be taken for the value when its position is met again.
Look at whether each entry says which kind it is, at how you decide that kind, and at what the
lookup does with it.
"""

import math
from typing import Any

from grader.games import MAX, Game


def table_search(game: Game, state: Any, depth: int) -> float:
    table: dict[Any, float] = {}

    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or not game.moves(state):
            return game.evaluate(state)
        if (state, depth) in table:
            return table[state, depth]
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
        table[state, depth] = best
        return best

    return search(state, depth, -math.inf, math.inf)
