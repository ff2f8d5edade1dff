# The first move is searched afresh. Only the piles below it come from the memo.
def is_won(sticks: int, takes: tuple[int, ...], memo: dict[int, bool] = {}) -> bool:  # noqa: B006
    if sticks not in memo:
        memo[sticks] = can_win(sticks, takes)
    return memo[sticks]


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    return any(not is_won(sticks - take, takes) for take in takes if take <= sticks)
