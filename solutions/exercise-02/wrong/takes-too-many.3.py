"""A table, which has no entry below 0."""


def negamax(sticks: int) -> int:
    values = {0: -1}
    for pile in range(1, sticks + 1):
        values[pile] = max(-values[pile - take] for take in (1, 2, 3))
    return values[sticks]
