"""A shortcut for small piles hides it everywhere but at 0."""


def negamax(sticks: int) -> int:
    if sticks <= 3:
        return 1
    return max(-negamax(sticks - take) for take in (1, 2, 3))
