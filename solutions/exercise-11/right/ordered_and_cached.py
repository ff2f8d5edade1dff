"""Goes as deep as it can: fail-soft, best moves first, cached values, and a stop at a sure win."""

import math
from functools import cache
from itertools import count
from typing import Any

from grader.games import WIN, Game


class Deepener:
    def __init__(self, game: Game, budget: int) -> None:
        self.game, self.left, self.limited = game, budget, False
        self.best: dict[Any, Any] = {}
        self.evaluate = cache(self.spend)

    def spend(self, state: Any) -> float:
        if not self.left:
            raise TimeoutError
        self.left -= 1
        return float(self.game.evaluate(state))

    def search(self, state: Any, depth: int, alpha: float, beta: float) -> float:
        moves = sorted(self.game.moves(state), key=lambda move: move != self.best.get(state))
        if not (depth and moves):
            self.limited |= bool(moves)
            return self.game.to_move(state) * self.evaluate(state)
        best = -math.inf
        for move in moves:
            value = -self.search(self.game.play(state, move), depth - 1, -beta, -max(alpha, best))
            if value > best:
                best, self.best[state] = value, move
            if best >= min(beta, WIN):
                break
        return best


def deepen(game: Game, state: Any, budget: int) -> Any:
    deepener, move = Deepener(game, budget), None
    for depth in count(1):
        deepener.limited = False
        try:
            value = deepener.search(state, depth, -math.inf, math.inf)
        except TimeoutError:
            break
        move = deepener.best[state]
        if abs(value) == WIN or not deepener.limited:
            break
    return move
