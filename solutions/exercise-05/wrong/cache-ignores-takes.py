"""Answers that were remembered for one `takes` seem to be used for another. Look at how long
your memo lives, and at what its key holds. A default argument is made only once.
"""

memo: dict[int, bool] = {}


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks not in memo:
        memo[sticks] = any(not can_win(sticks - take, takes) for take in takes if take <= sticks)
    return memo[sticks]
