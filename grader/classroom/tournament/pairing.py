"""Who plays whom. A pairing is two games from one opening, so that each player has each colour.

A player's first games are against opponents from the whole class. The rest are against those whose
results are most like their own, since only those games can tell neighbours apart.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

_ALL_PLAY_ALL = 21
"""With up to so many players, nobody meets an opponent again while there is a new one."""
_OPPONENTS = 10
"""In a larger class, each meets about so many. Starting two hosts takes as long as a game."""
_SHARE_AT_RANDOM = 0.3


class Pairing(NamedTuple):
    opening: int
    one: str
    other: str
    """These two are players' ids, in sorted order."""


def first_pairings(
    earlier: Sequence[Pairing], players: Sequence[str], games: int, seed: int
) -> list[Pairing]:
    """The earlier pairings, and the first ones of each player who lacks them."""
    draw = _Draw(earlier, players, games, seed)
    return [*earlier, *draw.until(round(draw.needed * _SHARE_AT_RANDOM) or 1, {})]


def all_pairings(
    earlier: Sequence[Pairing], ranks: Mapping[str, int], games: int, seed: int
) -> list[Pairing]:
    """The earlier pairings, and more until each player in `ranks` has at least `games` games."""
    draw = _Draw(earlier, sorted(ranks), games, seed)
    return [*earlier, *draw.until(draw.needed, ranks)]


class _Draw:
    def __init__(
        self, earlier: Sequence[Pairing], players: Sequence[str], games: int, seed: int
    ) -> None:
        self.needed = -(-games // 2)
        self._players, self._chance = players, Random(f"{seed}/{len(earlier)}")
        self._counts = Counter(id for each in earlier for id in (each.one, each.other))
        self._met = Counter((each.one, each.other) for each in earlier)
        self._taken = set(earlier)
        is_large = len(players) > _ALL_PLAY_ALL
        self._at_once = max(self.needed // _OPPONENTS, 1) if is_large else 1

    def until(self, needed: int, ranks: Mapping[str, int]) -> Iterator[Pairing]:
        """Draw rounds until everyone has so many pairings. Without `ranks`, they are random."""
        counts = self._counts
        settled = [id for id in self._players if counts[id] >= needed]
        while waiting := [id for id in self._players if counts[id] < needed]:
            self._chance.shuffle(waiting)
            waiting.sort(key=lambda id: ranks.get(id, 0))
            while waiting:
                one = waiting.pop(0)
                # Late students first meet those who came before, so that all are on one scale.
                choices = settled if settled and not ranks else waiting
                choices = choices or [id for id in self._players if id != one]
                other = self._opponent(one, choices, ranks)
                if other in waiting:
                    waiting.remove(other)
                for _ in range(min(self._at_once, needed - counts[one])):
                    yield self._add(one, other)

    def _opponent(self, one: str, choices: Sequence[str], ranks: Mapping[str, int]) -> str:
        def unsuitability(other: str) -> tuple[int, int, int]:
            met = self._met[min(one, other), max(one, other)]
            return met, abs(ranks.get(one, 0) - ranks.get(other, 0)), self._counts[other]

        return min(self._chance.sample(choices, len(choices)), key=unsuitability)

    def _add(self, one: str, other: str) -> Pairing:
        """The opening is the number of the round, so that all players get the same ones."""
        pairing = Pairing(self._counts[one], min(one, other), max(one, other))
        while pairing in self._taken:
            pairing = pairing._replace(opening=pairing.opening + 1)
        self._taken.add(pairing)
        self._met[pairing.one, pairing.other] += 1
        self._counts.update((one, other))
        return pairing
