"""Remembering positions. Check your work with: grade exercise-05"""


def can_win(sticks: int, takes: tuple[int, ...]) -> bool:
    """Return whether the player to move can force a win from a pile of 0 to 200 sticks.

    In turn, each player takes one of the amounts in takes, but never more than there are.
    A player who cannot move loses. The amounts come in any order, and may lack 1.

    can_win(6, (2, 5)) is True: take 5, and the opponent cannot move.
    You may add parameters with defaults, and functions of your own.
    """
    raise NotImplementedError  # Replace this line with your code.
