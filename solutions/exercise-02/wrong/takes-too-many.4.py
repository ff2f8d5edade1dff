"""A pile below 0 gets no answer."""


def negamax(sticks: int) -> int:
    if sticks == 0:
        return -1
    if sticks > 0:
        return max(-negamax(sticks - take) for take in (1, 2, 3))
