"""Recursive, in negamax form: results from -1 to 1, in tables by state."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from grader.games import Game


def ucb(total: float, visits: int, parent_visits: int, c: float) -> float:
    try:
        return total / visits + c * math.sqrt(math.log(parent_visits) / visits)
    except ZeroDivisionError:
        return float("inf")


def back_up(path: list[dict], winner: int) -> list[dict]:
    if path:
        path[0]["visits"] += 1.0
        path[0]["total"] += {1: 1, 0: 0.5, -1: 0}[winner * path[0]["mover"]]
        back_up(path[1:], winner)
    return path


def mcts(game: Game, state: Any, playouts: int, playout: Callable[[Any], int]) -> Any:
    totals: Counter = Counter()
    visits: Counter = Counter()

    def simulate(here: Any) -> int:
        """The result for the player to move."""
        children = [game.play(here, move) for move in reversed(game.moves(here))]
        if not children or not visits[here]:
            result = playout(here) * game.to_move(here)
        else:
            result = -simulate(
                max(children, key=lambda s: ucb(totals[s], visits[s], visits[here], 1.4))
            )
        visits[here] += 1
        totals[here] -= result
        return result

    for _ in range(playouts):
        simulate(state)
    return max(game.moves(state), key=lambda move: visits[game.play(state, move)])
