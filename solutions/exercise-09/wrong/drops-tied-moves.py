"""Of several moves with the same estimate, only one seems to be searched. Look at whether your
code finds a move again by its estimate, as a key or with `index`.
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
    by_estimate = {estimate(child): child for child in children}
    for guess in sorted(by_estimate, reverse=is_max):
        child = by_estimate[guess]
        value = ordered_search(game, child, depth - 1, estimate, alpha, beta)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if is_max else beta
