"""The values are right, but a position seems to be searched afresh each time that it is met.
Look at whether entries are stored, whether the lookup uses the same key, and whether every level
shares one table.
"""

import math
from typing import Any

from grader.games import MAX, Game


def table_search(game: Game, state: Any, depth: int) -> float:
    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or not game.moves(state):
            return game.evaluate(state)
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
        return best

    return search(state, depth, -math.inf, math.inf)
