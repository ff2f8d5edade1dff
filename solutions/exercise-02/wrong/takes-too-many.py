"""The search seems to take more sticks than the pile holds, so the count runs past 0 and
never meets your base case. Look at which moves you try when only one or two sticks are
left.
"""


def negamax(sticks: int) -> int:
    if sticks == 0:
        return -1
    return max(-negamax(sticks - take) for take in (1, 2, 3))
