"""No search: leave a multiple of four."""


def best_move(sticks: int) -> int:
    return sticks % 4 or 3
