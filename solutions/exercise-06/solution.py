"""Alpha-beta: minimax that stops looking at a node once a player would avoid it."""

import math
from collections.abc import Callable


def alphabeta(
    node: str | list,
    is_max: bool,
    evaluate: Callable[[str], int],
    alpha: float = -math.inf,
    beta: float = math.inf,
) -> float:
    """Return the minimax value. Higher up, MAX is already sure of alpha, and MIN of beta."""
    if isinstance(node, str):
        return evaluate(node)
    for child in node:
        value = alphabeta(child, not is_max, evaluate, alpha, beta)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if is_max else beta
