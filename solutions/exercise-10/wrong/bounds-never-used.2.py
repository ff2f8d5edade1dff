import math
from typing import Any

from grader.games import MAX, Game


def table_search(game: Game, state: Any, depth: int) -> float:
    table: dict[Any, tuple[float, str]] = {}

    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        if (state, depth) not in table and (depth == 0 or not game.moves(state)):
            table[state, depth] = game.evaluate(state), "exact"
        low, high = alpha, beta
        if (state, depth) in table:
            value, kind = table[state, depth]
            if kind == "exact":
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
        kind = "upper" if best <= low else "lower" if best >= high else "exact"
        table[state, depth] = best, kind
        return best

    return search(state, depth, -math.inf, math.inf)
