"""Iterative deepening: search one move deeper each time, for as long as the budget lasts."""

import math
from typing import Any

from grader.games import Game


class OutOfBudget(Exception):
    """Abandons a search, however deep it is."""


def deepen(game: Game, state: Any, budget: int) -> Any:
    """Return the best move of the last depth that `budget` evaluations are enough to finish."""
    solved = False

    def search(state: Any, depth: int, alpha: float, beta: float) -> tuple[float, Any]:
        """Alpha-beta in negamax form: the value for the player to move, and the best move."""
        nonlocal budget, solved
        moves = game.moves(state)
        if depth == 0 or not moves:
            if budget == 0:
                raise OutOfBudget
            budget -= 1
            if moves:  # The game goes on from here, so a deeper search may see more.
                solved = False
            return game.to_move(state) * game.evaluate(state), None
        best = None
        for move in moves:
            reply, _ = search(game.play(state, move), depth - 1, -beta, -alpha)
            if -reply > alpha:
                alpha, best = -reply, move
            if alpha >= beta:
                break
        return alpha, best

    best, depth = None, 1
    while not solved:
        solved = True
        try:
            _, best = search(state, depth, -math.inf, math.inf)
        except OutOfBudget:
            break
        depth += 1
    return best
