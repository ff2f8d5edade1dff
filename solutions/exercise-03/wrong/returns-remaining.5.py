"""When lost, it returns None."""


def is_lost(sticks: int) -> bool:
    return sticks % 4 == 0


def best_move(sticks: int) -> int | None:
    for take in (1, 2, 3):
        if take <= sticks and is_lost(sticks - take):
            return sticks - take
    return None
