"""Iterative deepening. Check your work with: grade exercise-11"""

from typing import Any

from grader.games import Game


def deepen(game: Game, state: Any, budget: int) -> Any:
    """Search to depth 1, 2, 3... and return the best move of the last depth that was finished.

    game.to_move(state) is 1 for MAX or -1 for MIN, game.moves(state) lists the moves, and
    game.play(state, move) is the next state. game.evaluate(state) is the value for MAX.
    Call it at most `budget` times in all, and stop early once the game is solved.

    With Nim from grader.games, deepen(Nim(6), (6, 1), 1000) is 2.
    You may add parameters with defaults, and functions of your own.
    """
    raise NotImplementedError  # Replace this line with your code.
