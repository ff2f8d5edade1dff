"""When lost, it takes the most."""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int:
    for take in (1, 2, 3):
        if take <= sticks and is_lost(sticks - take):
            return sticks - take
    return sticks - 3
