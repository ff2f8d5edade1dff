"""In a lost position the function seems to return no move at all, but a player who is
losing must still play. Look at what you return when none of the moves wins.
"""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int | None:
    for take in (1, 2, 3):
        if take <= sticks and is_lost(sticks - take):
            return take
    return None
