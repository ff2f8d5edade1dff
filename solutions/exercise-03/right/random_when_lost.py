"""Picks at random among the best moves."""

import random
from functools import cache


@cache
def wins(sticks: int) -> bool:
    return any(not wins(sticks - take) for take in (1, 2, 3) if take <= sticks)


def best_move(sticks: int) -> int:
    legal = range(1, min(3, sticks) + 1)
    return random.choice([take for take in legal if not wins(sticks - take)] or legal)
