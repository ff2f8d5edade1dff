"""A player who faces an empty pile seems to be counted as the winner. Look at your base case,
and ask whose turn it is there.
"""

from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks == 0:
        return True
    return any(not can_win(sticks - take, takes) for take in takes if take <= sticks)
