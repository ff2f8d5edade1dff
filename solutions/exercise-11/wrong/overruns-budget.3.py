import math
from itertools import count
from typing import Any

from grader.games import MAX, Game


def deepen(game: Game, state: Any, budget: int) -> Any:
    limited = False

    def search(state: Any, depth: int) -> float:
        nonlocal limited
        moves = game.moves(state)
        if depth == 0 or not moves:
            limited = limited or bool(moves)
            return game.evaluate(state)
        values = [search(game.play(state, move), depth - 1) for move in moves]
        return max(values) if game.to_move(state) == MAX else min(values)

    best = None
    for depth in count(1):
        limited = False
        top, choice = -math.inf, None
        for move in game.moves(state):
            value = game.to_move(state) * search(game.play(state, move), depth - 1)
            if value > top:
                top, choice = value, move
        best = choice
        if not limited:
            break
    return best
