"""Who plays whom. Each player gets as many games, whatever the size of the class."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

_OPENINGS = 5
"""How many openings one meeting plays. Starting two hosts takes as long as a game."""


class Fixture(NamedTuple):
    opening: int
    first: int
    second: int
    """These two are players' numbers. `first` plays MAX."""


def meetings(players: int, games: int, seed: int) -> Iterator[list[Fixture]]:
    """Rounds of an all-play-all, in a random order of seats. Each opening is played both ways.

    A large class gets only the first rounds of it, and a small one goes through it several times.
    The number of players is even.
    """
    seats = list(range(players))
    Random(seed).shuffle(seats)
    openings = range(-(-games // 2))
    for start in openings[::_OPENINGS]:
        for one, other in zip(seats[: len(seats) // 2], reversed(seats), strict=False):
            own = openings[start : start + _OPENINGS]
            yield [Fixture(n, *sides) for n in own for sides in ((one, other), (other, one))]
        seats.insert(1, seats.pop())
