"""A depth that needs exactly what is left of the budget seems to be thrown away. Look at how you
tell a search that used the last call from one that needed another.
"""

import math
from itertools import count
from typing import Any

from grader.games import MAX, Game


def deepen(game: Game, state: Any, budget: int) -> Any:
    used, limited = 0, False

    def search(state: Any, depth: int) -> float:
        nonlocal used, limited
        moves = game.moves(state)
        if depth == 0 or not moves:
            used += 1
            if used >= budget:
                raise TimeoutError
            limited = limited or bool(moves)
            return game.evaluate(state)
        values = [search(game.play(state, move), depth - 1) for move in moves]
        return max(values) if game.to_move(state) == MAX else min(values)

    best = game.moves(state)[0]
    for depth in count(1):
        limited = False
        top, choice = -math.inf, None
        try:
            for move in game.moves(state):
                value = game.to_move(state) * search(game.play(state, move), depth - 1)
                if value > top:
                    top, choice = value, move
        except TimeoutError:
            break
        best = choice
        if not limited:
            break
    return best
