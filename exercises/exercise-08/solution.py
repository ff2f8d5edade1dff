"""Depth-limited search. Check your work with: grade exercise-08

Every game has these methods:

    game.to_move(state)     MAX (1) or MIN (-1)
    game.moves(state)       the legal moves, in a list that is empty once the game is over
    game.play(state, move)  the next state; `state` itself does not change
    game.winner(state)      MAX or MIN if that player has won, else 0
    game.evaluate(state)    how good the state looks for MAX, whoever is to move

Reports show small games as Graph(moves, guesses, winners). Each state is a name, MAX moves
where that is a capital, and a move is the name of the state that it leads to.

To try your code, import Graph, Nim, TicTacToe or ConnectFour from grader.games too.
You may add parameters with defaults, and functions of your own.
"""

from typing import Any

from grader.games import MAX, MIN, WIN, Game  # noqa: F401


def search(game: Game, state: Any, depth: int) -> float:
    """Return the value of `state` for MAX, looking `depth` moves ahead.

    A win after p moves is worth WIN - p if it is MAX's, and p - WIN if it is MIN's. Any other
    state that has no moves, or is at the depth limit, is worth what game.evaluate gives.

    search(TicTacToe(), "XX.OO.X..", 2) is -999, because O wins in one move.
    """
    raise NotImplementedError  # Replace this line with your code.


def choose_move(game: Game, state: Any, depth: int) -> Any:
    """Return a move that achieves the value that `search` gives, for the player to move.

    choose_move(TicTacToe(), "XX..O....", 2) is 2, because O must block the top row.
    """
    raise NotImplementedError  # Replace this line with your code.
