from grader.games.game import MAX, MIN, WIN, Game, illegal

_ROWS = (slice(0, 3), slice(3, 6), slice(6, 9))
_LINES = (*_ROWS, slice(0, 9, 3), slice(1, 9, 3), slice(2, 9, 3), slice(0, 9, 4), slice(2, 7, 2))


class TicTacToe(Game):
    """X is MAX, and starts. A state is nine characters, row by row: `"XO..X...O"`.

    A move is a square, from 0 to 8.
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
        return MAX if "XXX" in lines else MIN if "OOO" in lines else 0

    def evaluate(self, state: str) -> int:
        """The lines that X could still complete, less those that O could."""
        if winner := self.winner(state):
            return WIN * winner
        return sum(("O" not in state[line]) - ("X" not in state[line]) for line in _LINES)

    def show(self, state: str) -> str:
        return "\n".join(state[row] for row in _ROWS)
