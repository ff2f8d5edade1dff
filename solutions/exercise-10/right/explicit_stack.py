"""No recursion: a stack of generators. It is fail-hard, stores leaves, and narrows the window."""

import math
from collections.abc import Generator
from typing import Any

from grader.games import MAX, Game


def table_search(game: Game, state: Any, depth: int) -> float:
    at_least: dict[Any, float] = {}
    at_most: dict[Any, float] = {}

    def visit(state: Any, depth: int, alpha: float, beta: float) -> Generator[Any, Any, float]:
        key = state, depth
        if key not in at_least and (depth == 0 or not game.moves(state)):
            at_least[key] = at_most[key] = game.evaluate(state)
        lower, upper = at_least.get(key, -math.inf), at_most.get(key, math.inf)
        if lower >= beta or upper <= alpha or lower == upper:
            return min(max(lower, alpha), beta)
        low, high = alpha, beta = max(alpha, lower), min(beta, upper)
        is_max = game.to_move(state) == MAX
        for move in game.moves(state):
            value = yield game.play(state, move), depth - 1, alpha, beta
            alpha, beta = (max(alpha, value), beta) if is_max else (alpha, min(beta, value))
            if alpha >= beta:
                break
        value = alpha if is_max else beta
        if value > low:
            at_least[key] = value
        if value < high:
            at_most[key] = value
        return value

    stack = [visit(state, depth, -math.inf, math.inf)]
    result: Any = None
    while stack:
        try:
            stack.append(visit(*stack[-1].send(result)))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
    return result
