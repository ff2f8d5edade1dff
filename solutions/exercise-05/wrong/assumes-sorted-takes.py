"""The loop over the moves seems to end at the first amount that is too large. The amounts come
in any order: look at what happens to those after it.
"""

from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    for take in takes:
        if take > sticks:
            break
        if not can_win(sticks - take, takes):
            return True
    return False
