"""Move ordering. Check your work with: grade exercise-09

Every game has these methods:

    game.to_move(state)     MAX (1) or MIN (-1)
    game.moves(state)       the legal moves, in a list that is empty once the game is over
    game.play(state, move)  the next state; `state` itself does not change
    game.evaluate(state)    how good the state looks for MAX; this is what is counted

Reports show small games as Graph(moves, values). Each state is a name, MAX moves where that is
a capital, and a move is the name of the state that it leads to. The call's last argument holds
the estimates.

To try your code, import Graph, Nim, TicTacToe or ConnectFour from grader.games too.
"""

from collections.abc import Callable
from typing import Any

from grader.games import MAX, MIN, Game  # noqa: F401


def ordered_search(game: Game, state: Any, depth: int, estimate: Callable[[Any], float]) -> float:
    """Return the value of `state` for MAX, looking `depth` moves ahead, from few leaves.

    A state at depth 0, or with no moves, is worth game.evaluate(state). In every other state,
    try first the move that looks best for whoever is to move. estimate(next_state) is a free
    guess for MAX. Cut off as soon as alpha >= beta.

    ordered_search(TicTacToe(), "XX.OO....", 2, lambda board: board.count("XXX")) is 1000.
    You may add parameters with defaults, and functions of your own.
    """
    raise NotImplementedError  # Replace this line with your code.
