"""Fail-soft with `>`, in a class that makes and undoes moves. There is a table for each depth."""

import math
from collections import defaultdict
from typing import Any

from grader.games import MAX, Game


class Searcher:
    def __init__(self, game: Game, state: Any) -> None:
        self.game, self.line = game, [state]
        self.tables: dict[int, dict[Any, tuple[int, float]]] = defaultdict(dict)

    def value(self, depth: int, alpha: float = -math.inf, beta: float = math.inf) -> float:
        game, state = self.game, self.line[-1]
        if depth == 0 or not game.moves(state):
            return game.evaluate(state)
        if state in self.tables[depth]:
            side, best = self.tables[depth][state]
            if side in (0, (best > beta) - (best < alpha)):
                return best
        is_max = game.to_move(state) == MAX
        best = -math.inf if is_max else math.inf
        for move in game.moves(state):
            self.line.append(game.play(state, move))
            if is_max:
                best = max(best, self.value(depth - 1, max(alpha, best), beta))
            else:
                best = min(best, self.value(depth - 1, alpha, min(beta, best)))
            self.line.pop()
            if best > beta if is_max else best < alpha:
                break
        self.tables[depth][state] = (best > beta) - (best < alpha), best
        return best


def table_search(game: Game, state: Any, depth: int) -> float:
    return Searcher(game, state).value(depth)
