"""The moves that lead to the depth limit seem not to be put in order. Which costs more here, an
estimate or a leaf?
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
    if depth > 1:
        children.sort(key=estimate, reverse=is_max)
    for child in children:
        value = ordered_search(game, child, depth - 1, estimate, alpha, beta)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if is_max else beta
