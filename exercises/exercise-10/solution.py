"""A transposition table. Check your work with: grade exercise-10"""

from typing import Any

from grader.games import Game


def table_search(game: Game, state: Any, depth: int) -> float:
    """Return the minimax value for MAX, `depth` moves ahead, by alpha-beta with a table.

    game.to_move(state) is 1 for MAX or -1 for MIN, game.moves(state) lists the moves, and
    game.play(state, move) is the next state. A state can be part of a dictionary's key.
    game.evaluate(state) is the value for MAX at depth 0, and where there are no moves.

    With Nim from grader.games, table_search(Nim(60), (60, 1), 60) is -1000, and comes at once.
    You may add parameters with defaults, and functions of your own.
    """
    raise NotImplementedError  # Replace this line with your code.
