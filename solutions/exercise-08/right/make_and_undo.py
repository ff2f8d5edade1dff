"""A class that makes and undoes moves on a line of play. Fail-soft with `>=`."""

import math
from typing import Any

from grader.games import MAX, WIN, Game


class Searcher:
    def __init__(self, game: Game, state: Any, depth: int) -> None:
        self.game, self.line, self.depth = game, [state], depth
        self.move: Any = None

    def value(self, alpha: float = -math.inf, beta: float = math.inf) -> float:
        game, state, played = self.game, self.line[-1], len(self.line) - 1
        if game.winner(state):
            return game.winner(state) * (WIN - played)
        if played >= self.depth or not game.moves(state):
            return game.evaluate(state)
        is_max = game.to_move(state) == MAX
        best = -math.inf if is_max else math.inf
        for move in game.moves(state):
            self.line.append(game.play(state, move))
            value = self.value(alpha, beta)
            self.line.pop()
            if value > best if is_max else value < best:
                best = value
                if played == 0:
                    self.move = move
            alpha, beta = (max(alpha, best), beta) if is_max else (alpha, min(beta, best))
            if alpha >= beta:
                break
        return best


def search(game: Game, state: Any, depth: int) -> float:
    return Searcher(game, state, depth).value()


def choose_move(game: Game, state: Any, depth: int) -> Any:
    searcher = Searcher(game, state, depth)
    searcher.value()
    return searcher.move
