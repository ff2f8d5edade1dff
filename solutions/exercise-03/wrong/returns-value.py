"""The function seems to return how good the position is, +1 or -1, and not how many sticks
to take. Look at what you remember about the best move when you find it.
"""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int:
    for take in (1, 2, 3):
        if take <= sticks and is_lost(sticks - take):
            return 1
    return -1
