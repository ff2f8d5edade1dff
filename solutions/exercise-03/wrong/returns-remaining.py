"""The function seems to find the right move, but returns the sticks that are left after it.
Look at which of the two numbers the task asks for.
"""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int:
    for take in (1, 2, 3):
        if take <= sticks and is_lost(sticks - take):
            return sticks - take
    return sticks - 1
