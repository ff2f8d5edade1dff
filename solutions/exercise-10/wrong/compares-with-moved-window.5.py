import math
from typing import Any

from grader.games import Game


def table_search(game: Game, state: Any, depth: int) -> float:
    table: dict[Any, tuple[float, str]] = {}

    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or not game.moves(state):
            return game.to_move(state) * game.evaluate(state)
        if (state, depth) in table:
            value, kind = table[state, depth]
            if kind == "lower":
                alpha = max(alpha, value)
            if kind == "upper":
                beta = min(beta, value)
            if kind == "exact" or alpha >= beta:
                return value
        best = -math.inf
        for move in game.moves(state):
            best = max(best, -search(game.play(state, move), depth - 1, -beta, -alpha))
            alpha = max(alpha, best)
            if alpha >= beta:
                break
        kind = "upper" if best <= alpha else "lower" if best >= beta else "exact"
        table[state, depth] = best, kind
        return best

    return game.to_move(state) * search(state, depth, -math.inf, math.inf)
