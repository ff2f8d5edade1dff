"""Decides who plays whom in a tournament.

A player's first games are against random opponents from the whole class. The rest are against
opponents of a similar rank, because only such games show which of two close players is better.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

_MAX_ROUND_ROBIN_PLAYERS = 21
"""With up to this many players, nobody meets an opponent again while a new one is available."""
_OPPONENTS_IN_LARGE_CLASS = 10
"""About how many opponents each player has in a larger class.

Starting two hosts takes as long as a game, so it is faster to play each opponent several times.
"""
_RANDOM_SHARE = 0.3
"""The share of each player's pairings that are against random opponents."""


class Pairing(NamedTuple):
    """Two games between two players from the same random opening, with the sides swapped."""

    opening: int
    """The number of the random opening that both games start from."""
    one: str
    """The id of the player whose id sorts first."""
    other: str


def first_pairings(
    earlier: Sequence[Pairing], players: Sequence[str], games: int, seed: int
) -> list[Pairing]:
    """Schedule the first games, against random opponents, for each player who lacks them.

    Return the `earlier` pairings plus the new ones. A pairing is two games between two players.

    `games` is the number of games that each player should have by the end of the tournament.
    """
    scheduler = _Scheduler(earlier, players, games, seed)
    random_count = max(round(scheduler.pairings_per_player * _RANDOM_SHARE), 1)
    return [*earlier, *scheduler.fill_up_to(random_count, {})]


def all_pairings(
    earlier: Sequence[Pairing], ranks: Mapping[str, int], games: int, seed: int
) -> list[Pairing]:
    """Schedule games between players of similar rank, until each player has at least `games`.

    Return the `earlier` pairings plus the new ones. A pairing is two games between two players.
    `ranks` maps each player's id to their rank so far.
    """
    scheduler = _Scheduler(earlier, sorted(ranks), games, seed)
    return [*earlier, *scheduler.fill_up_to(scheduler.pairings_per_player, ranks)]


class _Scheduler:
    """Schedules further games of a tournament, and keeps count of who has met whom."""

    def __init__(
        self, earlier: Sequence[Pairing], players: Sequence[str], games: int, seed: int
    ) -> None:
        self.pairings_per_player = (games + 1) // 2
        self._players = players
        self._random = Random(f"{seed}/{len(earlier)}")
        self._counts = Counter(id for each in earlier for id in (each.one, each.other))
        self._met = Counter((each.one, each.other) for each in earlier)
        self._taken = set(earlier)
        self._pairings_per_opponent = 1
        if len(players) > _MAX_ROUND_ROBIN_PLAYERS:
            self._pairings_per_opponent = max(
                self.pairings_per_player // _OPPONENTS_IN_LARGE_CLASS, 1
            )

    def fill_up_to(self, needed: int, ranks: Mapping[str, int]) -> Iterator[Pairing]:
        """Yield new pairings, round by round, until every player has at least `needed` of them.

        A pairing is two games between two players. Opponents have similar ranks. If `ranks` is
        empty, opponents are random.
        """
        counts = self._counts
        finished = [id for id in self._players if counts[id] >= needed]
        while waiting := [id for id in self._players if counts[id] < needed]:
            self._random.shuffle(waiting)
            waiting.sort(key=lambda id: ranks.get(id, 0))
            while waiting:
                one = waiting.pop(0)
                # A late student first meets earlier players, so that the ratings are comparable.
                choices = finished if finished and not ranks else waiting
                if not choices:
                    choices = [id for id in self._players if id != one]
                other = self._choose_opponent(one, choices, ranks)
                if other in waiting:
                    waiting.remove(other)
                for _ in range(min(self._pairings_per_opponent, needed - counts[one])):
                    yield self._add(one, other)

    def _choose_opponent(self, one: str, choices: Sequence[str], ranks: Mapping[str, int]) -> str:
        """Choose the opponent whom `one` has met least often, and then the closest in rank."""

        def unsuitability(other: str) -> tuple[int, int, int]:
            met = self._met[min(one, other), max(one, other)]
            return met, abs(ranks.get(one, 0) - ranks.get(other, 0)), self._counts[other]

        return min(self._random.sample(choices, len(choices)), key=unsuitability)

    def _add(self, one: str, other: str) -> Pairing:
        """Schedule two games between these players, one on each side, and return that pairing.

        The number of the round selects the random opening moves, so that all players get the same
        openings.
        """
        pairing = Pairing(self._counts[one], min(one, other), max(one, other))
        while pairing in self._taken:
            pairing = pairing._replace(opening=pairing.opening + 1)
        self._taken.add(pairing)
        self._met[pairing.one, pairing.other] += 1
        self._counts.update((one, other))
        return pairing
