"""Negamax: a position is worth the best of its moves, each seen from the other side."""


def negamax(sticks: int) -> int:
    """Return +1 if the player to move can force a win, and -1 if not."""
    if sticks == 0:
        return -1
    return max(-negamax(sticks - take) for take in (1, 2, 3) if take <= sticks)
