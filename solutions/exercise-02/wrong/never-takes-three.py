"""The search seems to try taking 1 or 2 sticks, but never 3. Look at the moves that your
loop really goes through, and at where a `range` stops.
"""


def negamax(sticks: int) -> int:
    if sticks == 0:
        return -1
    return max(-negamax(sticks - take) for take in range(1, 3) if take <= sticks)
