"""Principal variation search, in a class that makes and undoes moves. Moves come off a heap."""

import heapq
import math
from collections.abc import Callable
from typing import Any

from grader.games import Game


class Searcher:
    def __init__(self, game: Game, state: Any, estimate: Callable[[Any], float]) -> None:
        self.game, self.line, self.estimate = game, [state], estimate

    def value(self, depth: int, alpha: float, beta: float) -> float:
        game, state = self.game, self.line[-1]
        color, moves = game.to_move(state), game.moves(state)
        if depth == 0 or not moves:
            return color * game.evaluate(state)
        heap = [(-color * self.estimate(game.play(state, move)), move) for move in moves]
        heapq.heapify(heap)
        best = -math.inf
        while heap and alpha < beta:
            self.line.append(game.play(state, heapq.heappop(heap)[1]))
            is_first = best == -math.inf
            value = -self.value(depth - 1, -beta if is_first else -alpha - 1, -alpha)
            if not is_first and alpha < value < beta:
                value = -self.value(depth - 1, -beta, -value)
            self.line.pop()
            best, alpha = max(best, value), max(alpha, value)
        return best


def ordered_search(game: Game, state: Any, depth: int, estimate: Callable[[Any], float]) -> float:
    return game.to_move(state) * Searcher(game, state, estimate).value(depth, -math.inf, math.inf)
