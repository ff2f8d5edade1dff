"""Negamax form, with cut-offs between chance nodes. Each outcome gets a new window."""

import math


def expectiminimax(node: float | tuple, alpha: float = -math.inf, beta: float = math.inf) -> float:
    if isinstance(node, int | float):
        return node
    kind, children = node
    if kind == "chance":
        return sum(expectiminimax(child) * p for p, child in reversed(children))
    color, best = 1 if kind == "max" else -1, -math.inf
    for child in children:
        best = max(best, color * expectiminimax(child, alpha, beta))
        alpha, beta = (max(alpha, best), beta) if color == 1 else (alpha, min(beta, -best))
        if alpha >= beta:
            break
    return color * best
