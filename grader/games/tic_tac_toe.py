"""The game of tic-tac-toe (noughts and crosses)."""

from grader.games.game import MAX, MIN, WIN, Game, illegal

_ROWS = (slice(0, 3), slice(3, 6), slice(6, 9))
_LINES = (*_ROWS, slice(0, 9, 3), slice(1, 9, 3), slice(2, 9, 3), slice(0, 9, 4), slice(2, 7, 2))
"""The three rows, the three columns and the two diagonals."""


class TicTacToe(Game):
    """Tic-tac-toe, on a board with three rows and three columns. X is MAX, and moves first.

    A state is a string of nine characters, row by row, such as `"XO..X...O"`. A "." is an empty
    square. A move is the number of a square, from 0 to 8.
    """

    start = "." * 9

    def to_move(self, state: str) -> int:
        return MAX if state.count(".") % 2 else MIN

    def moves(self, state: str) -> list[int]:
        if self.winner(state):
            return []
        return [square for square, mark in enumerate(state) if mark == "."]

    def play(self, state: str, move: int) -> str:
        if type(move) is not int or move not in range(9) or state[move] != ".":
            raise illegal(move, state)
        return state[:move] + ("X" if self.to_move(state) == MAX else "O") + state[move + 1 :]

    def winner(self, state: str) -> int:
        lines = [state[line] for line in _LINES]
        if "XXX" in lines:
            return MAX
        return MIN if "OOO" in lines else 0

    def evaluate(self, state: str) -> int:
        """Return the number of lines that X can still complete, minus the number that O can.

        Return WIN if X has won, and -WIN if O has won.
        """
        if winner := self.winner(state):
            return WIN * winner
        return sum(("O" not in state[line]) - ("X" not in state[line]) for line in _LINES)

    def show(self, state: str) -> str:
        return "\n".join(state[row] for row in _ROWS)
