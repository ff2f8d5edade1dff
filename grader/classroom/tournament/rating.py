"""Ratings by the Bradley-Terry model, on Elo's scale. A draw is half a win."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

MEAN = 1500
_POINTS = 400 / math.log(10)
_SURE = 1.96
"""So many standard errors hold 95%."""
_MOST_ROUNDS, _SETTLED = 2000, 1e-7


class Rating(NamedTuple):
    value: int
    margin: int


def ratings(players: int, games: Iterable[tuple[int, int, float]]) -> list[Rating]:
    """A game is two players' numbers, and the first one's share of the point.

    Each player also gets one draw against an average one. Without that, the rating of one who
    wins or loses every game would be infinite.
    """
    met: dict[int, Counter[int]] = defaultdict(Counter)
    scores = [0.5] * players
    for one, other, share in games:
        met[one][other] += 1
        met[other][one] += 1
        scores[one] += share
        scores[other] += 1 - share
    strengths, information = [0.0] * players, [0.0] * players
    for _ in range(_MOST_ROUNDS):
        before = list(strengths)
        for player, own in enumerate(before):
            rivals = [(strengths[n], count) for n, count in met[player].items()]
            chances = [(_chance(own - each), count) for each, count in (*rivals, (0.0, 1))]
            information[player] = sum(count * p * (1 - p) for p, count in chances)
            step = (scores[player] - sum(count * p for p, count in chances)) / information[player]
            strengths[player] += max(-1, min(step, 1))  # A step of Newton's method.
        middle = sum(strengths) / players
        strengths = [each - middle for each in strengths]
        if max(abs(new - old) for new, old in zip(strengths, before, strict=True)) < _SETTLED:
            break

    def variance(player: int) -> float:
        """From the player's own games, and from the doubt about each opponent's rating."""
        own, doubt = information[player], 0.0
        for other, count in met[player].items():
            p = _chance(strengths[player] - strengths[other])
            doubt += (count * p * (1 - p) / own) ** 2 / information[other]
        return 1 / own + doubt

    return [
        Rating(round(MEAN + _POINTS * each), round(_SURE * _POINTS * math.sqrt(variance(player))))
        for player, each in enumerate(strengths)
    ]


def _chance(ahead: float) -> float:
    return 1 / (1 + math.exp(-ahead))
