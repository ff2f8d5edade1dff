"""The value of the pile that is left."""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int:
    for take in (1, 2, 3):
        if take <= sticks and is_lost(sticks - take):
            return -1
    return 1
