"""Only the first legal move seems to be tried. Look for a `return` inside your loop: one bad
move does not make a pile lost.
"""

from functools import cache


@cache
def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    for take in takes:
        if take <= sticks:
            return not can_win(sticks - take, takes)
    return False
