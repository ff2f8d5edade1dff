"""Nim with one pile. Who cannot move loses, so taking the last stick wins."""

from collections.abc import Sequence


def winning_takes(sticks: int, takes: Sequence[int] = (1, 2, 3)) -> list[int]:
    """The moves that leave the opponent a lost pile: `winning_takes(6)` is `[2]`."""
    wins: list[list[int]] = []
    for pile in range(sticks + 1):
        wins.append([take for take in takes if take <= pile and not wins[pile - take]])
    return wins[sticks]
