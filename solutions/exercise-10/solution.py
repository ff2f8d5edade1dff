"""A transposition table: alpha-beta that remembers what it has learnt about each position."""

import math
from typing import Any

from grader.games import Game


def table_search(game: Game, state: Any, depth: int) -> float:
    """Return the minimax value for MAX, looking `depth` moves ahead."""
    # The value lies between these two bounds. Where they are equal, it is exact.
    table: dict[tuple[Any, int], tuple[float, float]] = {}

    def search(state: Any, depth: int, alpha: float, beta: float) -> float:
        """Negamax form: all values here are for the player to move."""
        moves = game.moves(state)
        if depth == 0 or not moves:
            return game.to_move(state) * game.evaluate(state)
        lower, upper = table.get((state, depth), (-math.inf, math.inf))
        if lower == upper or lower >= beta:
            return lower
        if upper <= alpha:
            return upper

        best = -math.inf
        for move in moves:
            value = -search(game.play(state, move), depth - 1, -beta, -max(alpha, best))
            best = max(best, value)
            if best >= beta:
                break

        if best <= alpha:  # No move beat alpha. Their replies were cut off, and may be stronger.
            table[state, depth] = lower, best
        elif best >= beta:  # A cut-off. A move that was skipped may be better still.
            table[state, depth] = best, upper
        else:
            table[state, depth] = best, best
        return best

    return game.to_move(state) * search(state, depth, -math.inf, math.inf)
