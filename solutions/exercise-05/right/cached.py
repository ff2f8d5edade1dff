"""functools.cache, whose key holds both arguments."""

from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    return not all(can_win(sticks - take, takes) for take in takes if take <= sticks)
