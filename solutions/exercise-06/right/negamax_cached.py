"""Negamax form, fail-soft with `>=`, behind a cache. It answers with a float."""

import math
from collections.abc import Callable
from functools import cache


def alphabeta(node: str | list, is_max: bool, evaluate: Callable[[str], int]) -> float:
    read = cache(evaluate)

    def negamax(node: str | list, color: int, alpha: float, beta: float) -> float:
        if isinstance(node, str):
            return color * read(node)
        best = -math.inf
        for child in node:
            best = max(best, -negamax(child, -color, -beta, -max(alpha, best)))
            if best >= beta:
                break
        return best

    color = 1 if is_max else -1
    return float(color * negamax(node, color, -math.inf, math.inf))
