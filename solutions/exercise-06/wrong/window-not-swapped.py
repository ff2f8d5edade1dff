"""In negamax form, a child seems to get a window that is inside out, so it stops at once. What
is one player's lower bound to the other player?
"""

import math
from collections.abc import Callable


def alphabeta(node: str | list, is_max: bool, evaluate: Callable[[str], int]) -> float:
    def negamax(node: str | list, color: int, alpha: float, beta: float) -> float:
        if isinstance(node, str):
            return color * evaluate(node)
        best = -math.inf
        for child in node:
            best = max(best, -negamax(child, -color, -alpha, -beta))
            alpha = max(alpha, best)
            if alpha >= beta:
                break
        return best

    color = 1 if is_max else -1
    return color * negamax(node, color, -math.inf, math.inf)
