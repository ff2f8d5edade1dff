from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks < min(takes):
        return False
    return any(not can_win(sticks - take, (1, 2, 3)) for take in (1, 2, 3) if take <= sticks)
