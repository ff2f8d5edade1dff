"""Largest move first, stopping at a win."""


def negamax(sticks: int) -> int:
    if sticks == 0:
        return -1
    return 1 if any(negamax(sticks - take) == -1 for take in (3, 2, 1)) else -1
