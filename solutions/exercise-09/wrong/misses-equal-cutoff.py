"""The search seems to go on when alpha and beta are equal. Can the rest of that node's children
still change the result? Look at the comparison that ends the loop.
"""

import math
from collections.abc import Callable
from typing import Any

from grader.games import MAX, Game


def ordered_search(
    game: Game,
    state: Any,
    depth: int,
    estimate: Callable[[Any], float],
    alpha: float = -math.inf,
    beta: float = math.inf,
) -> float:
    moves = game.moves(state)
    if depth == 0 or not moves:
        return game.evaluate(state)
    is_max = game.to_move(state) == MAX
    children = [game.play(state, move) for move in moves]
    for child in sorted(children, key=estimate, reverse=is_max):
        value = ordered_search(game, child, depth - 1, estimate, alpha, beta)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha > beta:
            break
    return alpha if is_max else beta
