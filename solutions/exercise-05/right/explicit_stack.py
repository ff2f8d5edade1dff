"""A stack of the piles that still wait for an answer."""


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    won: dict[int, bool] = {}
    stack = [sticks]
    while stack:
        left = [stack[-1] - take for take in takes if take <= stack[-1]]
        if unknown := [pile for pile in left if pile not in won]:
            stack += unknown
        else:
            won[stack.pop()] = not all(won[pile] for pile in left)
    return won[sticks]
