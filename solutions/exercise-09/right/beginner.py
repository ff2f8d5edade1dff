"""Written out in full, with a print at every state. It sorts by hand, and reads leaves twice."""

from collections.abc import Callable
from typing import Any

from grader.games import MAX, MIN, Game


def ordered_search(
    game: Game,
    state: Any,
    depth: int,
    estimate: Callable[[Any], float],
    alpha: float = -99999,
    beta: float = 99999,
) -> float:
    print("at", state, "with", alpha, beta, "and the estimate", estimate(state))
    if depth == 0 or len(game.moves(state)) == 0:
        print("the leaf is worth", game.evaluate(state))
        return game.evaluate(state)
    remaining = game.moves(state)
    values = []
    while len(remaining) > 0:
        chosen = remaining[0]
        for move in remaining:
            this = estimate(game.play(state, move))
            that = estimate(game.play(state, chosen))
            if game.to_move(state) == MAX and this > that:
                chosen = move
            if game.to_move(state) == MIN and this < that:
                chosen = move
        remaining.remove(chosen)
        value = ordered_search(game, game.play(state, chosen), depth - 1, estimate, alpha, beta)
        values.append(value)
        if game.to_move(state) == MAX and value > alpha:
            alpha = value
        if game.to_move(state) == MIN and value < beta:
            beta = value
        if beta <= alpha:
            break
    if game.to_move(state) == MAX:
        return max(values)
    return min(values)
