"""Remembers each pile, and answers in floats."""

from functools import cache


@cache
def negamax(sticks: int) -> float:
    moves = [take for take in (3, 2, 1) if take <= sticks]
    return max((-negamax(sticks - take) for take in moves), default=-1.0)
