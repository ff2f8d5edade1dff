"""The middle move first, or 0."""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int:
    for take in (2, 1, 3):
        if take <= sticks and not is_lost(sticks - take):
            return take
    return 0
