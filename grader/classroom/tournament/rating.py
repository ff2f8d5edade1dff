"""Calculates ratings with the Bradley-Terry model, on the Elo scale. A draw is half a win."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_MEAN_RATING = 1500
_POINTS_PER_STRENGTH = 400 / math.log(10)
"""Rating points for each unit of strength. A difference in strength is the log-odds of winning."""
_Z_95 = 1.96
"""How many standard errors on each side make a 95% confidence interval."""
_MAX_ITERATIONS = 2000
_TOLERANCE = 1e-7


class Rating(NamedTuple):
    """A player's rating. The 95% confidence interval is `value` plus or minus `margin`."""

    value: int
    margin: int


def ratings(player_count: int, games: Iterable[tuple[int, int, float]]) -> list[Rating]:
    """Return the rating of each player, by index, from the results of their games.

    Each game is the indexes of two players, and the first player's score: 1, 0.5 or 0.

    Each player also gets one draw against an average player. Without that, a player who wins or
    loses every game would have an infinite rating.
    """
    opponents: dict[int, Counter[int]] = defaultdict(Counter)
    scores = [0.5] * player_count
    for one, other, score in games:
        opponents[one][other] += 1
        opponents[other][one] += 1
        scores[one] += score
        scores[other] += 1 - score

    strengths = [0.0] * player_count
    information = [0.0] * player_count  # The Fisher information about each strength.
    for _ in range(_MAX_ITERATIONS):
        before = list(strengths)
        for player, strength in enumerate(before):
            rivals = [(strengths[other], count) for other, count in opponents[player].items()]
            rivals.append((0.0, 1))  # The extra draw.
            chances = [(_win_chance(strength - rival), count) for rival, count in rivals]
            expected_score = sum(count * p for p, count in chances)
            information[player] = sum(count * p * (1 - p) for p, count in chances)
            step = (scores[player] - expected_score) / information[player]
            strengths[player] += max(-1, min(step, 1))  # A step of Newton's method.
        mean = sum(strengths) / player_count
        strengths = [each - mean for each in strengths]
        if max(abs(new - old) for new, old in zip(strengths, before, strict=True)) < _TOLERANCE:
            break

    def variance(player: int) -> float:
        """Return the variance of a player's estimated strength, which is their unscaled rating.

        It includes the uncertainty about the strengths of their opponents.
        """
        from_opponents = 0.0
        for other, count in opponents[player].items():
            p = _win_chance(strengths[player] - strengths[other])
            from_opponents += (count * p * (1 - p) / information[player]) ** 2 / information[other]
        return 1 / information[player] + from_opponents

    return [
        Rating(
            value=round(_MEAN_RATING + _POINTS_PER_STRENGTH * strength),
            margin=round(_Z_95 * _POINTS_PER_STRENGTH * math.sqrt(variance(player))),
        )
        for player, strength in enumerate(strengths)
    ]


def _win_chance(strength_lead: float) -> float:
    return 1 / (1 + math.exp(-strength_lead))
