"""The function seems to take as many sticks as it may, whatever that leaves for the
opponent. Look at whether the result of each move has any effect on your choice.
"""


def best_move(sticks: int) -> int:
    return min(3, sticks)
