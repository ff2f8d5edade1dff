"""The last such move, or None."""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int | None:
    for take in (3, 2, 1):
        if take <= sticks and not is_lost(sticks - take):
            return take
    return None
