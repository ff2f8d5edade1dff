# Only won piles are remembered.
won: set[int] = set()


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks in won or any(not can_win(sticks - take, takes) for take in takes if take <= sticks):
        won.add(sticks)
    return sticks in won
