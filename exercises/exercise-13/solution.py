"""Monte Carlo tree search. Check your work with: grade exercise-13"""

from collections.abc import Callable
from typing import Any

from grader.games import Game


def ucb(total: float, visits: int, parent_visits: int, c: float) -> float:
    """Return total / visits + c * sqrt(ln(parent_visits) / visits), or infinity for no visits."""
    raise NotImplementedError  # Replace this line with your code.


def back_up(path: list[dict], winner: int) -> list[dict]:
    """Record one playout in each node of the path, and return the path.

    A node has "mover" (1 or -1: whose move led to it), "total" and "visits". A win for its
    mover adds 1 to its total, a draw (winner is 0) adds 0.5, and a loss nothing.
    """
    raise NotImplementedError  # Replace this line with your code.


def mcts(game: Game, state: Any, playouts: int, playout: Callable[[Any], int]) -> Any:
    """Return the best move, after at most `playouts` calls of playout(some_state).

    playout plays one game to its end, and gives the winner: 1, -1, or 0 for a draw. Go down by
    the highest ucb with c = 1.4, add to the tree, play out, and back up. In the end, choose the
    move that was visited most. You will need game.moves, game.play and game.to_move.
    """
    raise NotImplementedError  # Replace this line with your code.
