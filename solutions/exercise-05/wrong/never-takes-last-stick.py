"""A move that takes all the sticks that are left never seems to be tried. Look at your test of
whether an amount fits the pile.
"""


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    won: list[bool] = []
    for pile in range(sticks + 1):
        won.append(any(not won[pile - take] for take in takes if take < pile))
    return won[sticks]
