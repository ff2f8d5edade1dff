import math
from collections.abc import Callable


def alphabeta(node: str | list, is_max: bool, evaluate: Callable[[str], int]) -> float:
    def negamax(node: str | list, color: int, alpha: float, beta: float) -> float:
        if isinstance(node, str):
            return color * evaluate(node)
        for child in node:
            alpha = max(alpha, -negamax(child, -color, -alpha, -beta))
            if alpha >= beta:
                break
        return alpha

    color = 1 if is_max else -1
    return color * negamax(node, color, -math.inf, math.inf)
