"""A search with a memo: each pile is worked out once, however many games lead to it."""


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    """Return whether the player to move can force a win."""
    memo: dict[int, bool] = {}  # New for each call, because the answers depend on takes.

    def is_won(pile: int) -> bool:
        if pile not in memo:
            memo[pile] = any(not is_won(pile - take) for take in takes if take <= pile)
        return memo[pile]

    return is_won(sticks)
