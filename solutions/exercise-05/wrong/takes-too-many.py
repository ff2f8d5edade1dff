"""A player seems to be allowed to take more sticks than there are. Look at which amounts you
try when the pile is small.
"""

from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks <= 0:
        return False
    return any(not can_win(sticks - take, takes) for take in takes)
