"""Negamax form, fail-soft, behind caches. It answers with a float."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from grader.games import Game


def ordered_search(game: Game, state: Any, depth: int, estimate: Callable[[Any], float]) -> float:
    guess = cache(estimate)

    @cache
    def negamax(state: Any, depth: int, color: int, alpha: float, beta: float) -> float:
        children = [game.play(state, move) for move in game.moves(state)]
        if depth == 0 or not children:
            return color * game.evaluate(state)
        best = -math.inf
        for _, child in sorted((-color * guess(child), child) for child in children):
            best = max(best, -negamax(child, depth - 1, -color, -beta, -max(alpha, best)))
            if best >= beta:
                break
        return best

    color = game.to_move(state)
    return float(color * negamax(state, depth, color, -math.inf, math.inf))
