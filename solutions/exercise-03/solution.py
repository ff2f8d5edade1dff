"""The best move is the one that leaves the opponent the worst position."""


def legal_moves(sticks: int) -> list[int]:
    return [take for take in (1, 2, 3) if take <= sticks]


def negamax(sticks: int) -> int:
    """Return +1 if the player to move can force a win, and -1 if not."""
    if sticks == 0:
        return -1
    return max(-negamax(sticks - take) for take in legal_moves(sticks))


def best_move(sticks: int) -> int:
    """Return how many sticks to take."""
    return max(legal_moves(sticks), key=lambda take: -negamax(sticks - take))
