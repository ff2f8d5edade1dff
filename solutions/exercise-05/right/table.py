"""No recursion: from each lost pile upwards, in a table of ones and zeros."""


def can_win(sticks: int, takes: tuple[int, ...]) -> int:
    won = [0] * (sticks + max(takes) + 1)
    for pile in range(sticks):
        if not won[pile]:
            for take in takes:
                won[pile + take] = 1
    return won[sticks]
