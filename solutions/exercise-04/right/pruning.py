"""Fail-soft alpha-beta in negamax form, with extra parameters."""

from math import inf


def min_via_max(a: int, b: int) -> int:
    return -max([-a, -b])


def negamax(node: int | list, color: int, alpha: float = -inf, beta: float = inf) -> float:
    if not isinstance(node, list):
        return node * color
    best = -inf
    for child in node:
        best = max(best, -negamax(child, -color, -beta, -max(alpha, best)))
        if best > beta:
            break
    return best
