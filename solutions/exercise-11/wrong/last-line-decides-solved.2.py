import math
from itertools import count
from typing import Any

from grader.games import MAX, Game


def deepen(game: Game, state: Any, budget: int) -> Any:
    used, limited = 0, False

    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        nonlocal used, limited
        moves = game.moves(state)
        if depth == 0 or not moves:
            if used >= budget:
                raise TimeoutError
            used += 1
            limited = bool(moves)
            return game.evaluate(state)
        values = []
        for move in moves:
            values.append(search(game.play(state, move), depth - 1, alpha, beta))
            if game.to_move(state) == MAX:
                alpha = max(alpha, values[-1])
            else:
                beta = min(beta, values[-1])
            if alpha >= beta:
                break
        return max(values) if game.to_move(state) == MAX else min(values)

    best = None
    for depth in count(1):
        limited = False
        top, choice = -math.inf, None
        try:
            for move in game.moves(state):
                window = (top, math.inf) if game.to_move(state) == MAX else (-math.inf, -top)
                value = game.to_move(state) * search(game.play(state, move), depth - 1, *window)
                if value > top:
                    top, choice = value, move
        except TimeoutError:
            break
        best = choice
        if not limited:
            break
    return best
