from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks == 0:
        return False
    return any(not can_win(sticks - take, takes) for take in takes)
