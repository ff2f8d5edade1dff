"""The search seems to go on after the whole game has been seen, until the budget is gone. Look
at how you notice that no line was cut short, and at whether each depth starts that afresh.
"""

import math
from itertools import count
from typing import Any

from grader.games import MAX, Game


def deepen(game: Game, state: Any, budget: int) -> Any:
    used = 0

    def search(state: Any, depth: int) -> float:
        nonlocal used
        moves = game.moves(state)
        if depth == 0 or not moves:
            if used >= budget:
                raise TimeoutError
            used += 1
            return game.evaluate(state)
        values = [search(game.play(state, move), depth - 1) for move in moves]
        return max(values) if game.to_move(state) == MAX else min(values)

    best = None
    for depth in count(1):
        top, choice = -math.inf, None
        try:
            for move in game.moves(state):
                value = game.to_move(state) * search(game.play(state, move), depth - 1)
                if value > top:
                    top, choice = value, move
        except TimeoutError:
            break
        best = choice
    return best
