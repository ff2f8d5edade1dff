# Only lost piles are remembered.
lost: set[int] = set()


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    if sticks in lost or all(can_win(sticks - take, takes) for take in takes if take <= sticks):
        lost.add(sticks)
    return sticks not in lost
