"""An empty pile seems to count as a win for the player to move, which turns this into the
game where the last stick loses. Look at your base case, and ask who took the last stick.
"""


def negamax(sticks: int) -> int:
    if sticks == 0:
        return 1
    return max(-negamax(sticks - take) for take in (1, 2, 3) if take <= sticks)
