from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks < min(takes):
        return True
    return any(not can_win(sticks - take, takes) for take in takes if take <= sticks)
