"""The game of Connect Four."""

from grader.games.game import MAX, MIN, WIN, Game, illegal

_COLUMNS, _ROWS = 7, 6
_STRIDE = _COLUMNS + 1
"""The length of a row with the "/" after it. The "/" stops a line from wrapping to the next row."""
_BITS = {MAX: str.maketrans("XO./", "1000"), MIN: str.maketrans("XO./", "0100")}
"""For each player: a table that turns the player's discs into 1, and all else into 0."""
# How many lines of four pass through each cell of the top three rows. Each 0 is for a "/".
# The bottom three rows are a mirror image of these.
_HALF = ((3, 4, 5, 7, 5, 4, 3, 0), (4, 6, 8, 10, 8, 6, 4, 0), (5, 8, 11, 13, 11, 8, 5, 0))
_LINES_THROUGH = [count for row in (*_HALF, *_HALF[::-1]) for count in row]


class ConnectFour(Game):
    """Connect Four, on a board with seven columns and six rows. X is MAX, and moves first.

    A move is the number of a column, from 1 to 7. A state is a string of "X", "O" and "." (empty).
    It has the rows from top to bottom, with "/" between them. Use `after` to make a state.
    """

    start = "/".join(["." * _COLUMNS] * _ROWS)

    def after(self, moves: str) -> str:
        """Return the state after some moves from the start, such as `after("443")`."""
        state = self.start
        for move in moves:
            state = self.play(state, int(move))
        return state

    def to_move(self, state: str) -> int:
        return MIN if state.count(".") % 2 else MAX

    def moves(self, state: str) -> list[int]:
        if self.winner(state):
            return []
        return [column for column in range(1, _COLUMNS + 1) if state[column - 1] == "."]

    def play(self, state: str, move: int) -> str:
        if type(move) is not int or move not in range(1, _COLUMNS + 1) or state[move - 1] != ".":
            raise illegal(move, state)
        # The disc falls to the lowest empty cell of the column.
        cell = state[move - 1 :: _STRIDE].rindex(".") * _STRIDE + move - 1
        return state[:cell] + ("X" if self.to_move(state) == MAX else "O") + state[cell + 1 :]

    def winner(self, state: str) -> int:
        for player, table in _BITS.items():
            discs = int(state.translate(table), 2)
            # Each cell is one bit. The steps go along a row, two diagonals and a column.
            for step in (1, _STRIDE - 1, _STRIDE, _STRIDE + 1):
                pairs = discs & discs >> step
                if pairs & pairs >> 2 * step:
                    return player
        return 0

    def evaluate(self, state: str) -> int:
        """Return X's points minus O's points. Return WIN, -WIN or 0 if the game is over.

        A disc gets one point for each possible line of four that passes through its cell.
        """
        if (winner := self.winner(state)) or "." not in state:
            return WIN * winner
        return sum(
            lines if disc == "X" else -lines
            for disc, lines in zip(state, _LINES_THROUGH, strict=False)
            if disc != "."
        )

    def show(self, state: str) -> str:
        return state.replace("/", "\n")
