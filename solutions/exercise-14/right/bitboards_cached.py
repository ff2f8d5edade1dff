"""Bitboards, centre first, with a cache in place of a window."""

from functools import cache


def has_four(discs: int) -> bool:
    return any(discs & discs >> n & discs >> 2 * n & discs >> 3 * n for n in (1, 6, 7, 8))


def drop(taken: int, column: int) -> int:
    return taken | taken + (1 << 7 * column)


@cache
def value(mine: int, taken: int) -> int:
    if has_four(mine ^ taken):
        return -1
    free = [column for column in (3, 2, 4, 1, 5, 0, 6) if not taken >> 7 * column + 5 & 1]
    return max((-value(mine ^ taken, drop(taken, column)) for column in free), default=0)


def solve(moves: str) -> int:
    mine = taken = 0
    for move in moves:
        mine, taken = mine ^ taken, drop(taken, int(move) - 1)
    return value(mine, taken)
