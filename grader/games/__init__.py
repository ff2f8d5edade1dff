"""Two-player games that you can use in your own programs and in tests.

Start reading at `game.py`, which has the methods that every game has.
docs/reference/games.md has examples.

Every student's program can see the modules that are imported here. So they must not contain the
solution to any exercise.
"""

from grader.games.connect_four import ConnectFour
from grader.games.game import MAX, MIN, WIN, Game
from grader.games.graph import Graph
from grader.games.nim import Nim
from grader.games.playouts import RandomPlayout
from grader.games.tic_tac_toe import TicTacToe

__all__ = ["MAX", "MIN", "WIN", "ConnectFour", "Game", "Graph", "Nim", "RandomPlayout", "TicTacToe"]

GAMES: dict[str, type[Game]] = {
    kind.__name__: kind for kind in (ConnectFour, Graph, Nim, TicTacToe)
}
"""The game classes by name. Examples may use them, and a student's program gets its own copy."""
