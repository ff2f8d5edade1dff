import math
from collections.abc import Callable


def alphabeta(node: str | list, is_max: bool, evaluate: Callable[[str], int]) -> float:
    def negamax(node: str | list, color: int, alpha: float, beta: float) -> float:
        if isinstance(node, str):
            return color * evaluate(node)
        for child in node:
            value = -negamax(child, -color, -beta, -alpha)
            if value > beta:
                return beta
            alpha = max(alpha, value)
        return alpha

    color = 1 if is_max else -1
    return color * negamax(node, color, -math.inf, math.inf)
