"""A function for each player. Fail-soft: each gives back its best value."""

from collections.abc import Callable

Evaluate = Callable[[str], int]


def max_value(node: str | list, evaluate: Evaluate, alpha: float, beta: float) -> float:
    if isinstance(node, str):
        return evaluate(node)
    best = float("-inf")
    for child in node:
        best = max(best, min_value(child, evaluate, alpha, beta))
        if best >= beta:
            return best
        alpha = max(alpha, best)
    return best


def min_value(node: str | list, evaluate: Evaluate, alpha: float, beta: float) -> float:
    if isinstance(node, str):
        return evaluate(node)
    best = float("inf")
    for child in node:
        best = min(best, max_value(child, evaluate, alpha, beta))
        if best <= alpha:
            return best
        beta = min(beta, best)
    return best


def alphabeta(node: str | list, is_max: bool, evaluate: Evaluate) -> float:
    search = max_value if is_max else min_value
    return search(node, evaluate, float("-inf"), float("inf"))
