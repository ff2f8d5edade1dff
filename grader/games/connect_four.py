from grader.games.game import MAX, MIN, WIN, Game, illegal

_COLUMNS, _ROWS = 7, 6
_STRIDE = _COLUMNS + 1
"""A row and the "/" after it, which keeps a line from running off one edge and on at the other."""
_BITS = {MAX: str.maketrans("XO./", "1000"), MIN: str.maketrans("XO./", "0100")}
# How many lines of four pass through each cell of the top three rows. The rest mirror them.
_HALF = ((3, 4, 5, 7, 5, 4, 3, 0), (4, 6, 8, 10, 8, 6, 4, 0), (5, 8, 11, 13, 11, 8, 5, 0))
_LINES_THROUGH = [count for row in (*_HALF, *_HALF[::-1]) for count in row]


class ConnectFour(Game):
    """Seven columns and six rows. X is MAX, and starts. A move is a column, from 1 to 7.

    A state is the rows from top to bottom, with "/" between them. `after` makes one.
    """

    start = "/".join(["." * _COLUMNS] * _ROWS)

    def after(self, moves: str) -> str:
        """The state after some moves from the start: `after("443")`."""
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
        cell = state[move - 1 :: _STRIDE].rindex(".") * _STRIDE + move - 1
        return state[:cell] + ("X" if self.to_move(state) == MAX else "O") + state[cell + 1 :]

    def winner(self, state: str) -> int:
        for player, table in _BITS.items():
            discs = int(state.translate(table), 2)
            for step in (1, _STRIDE - 1, _STRIDE, _STRIDE + 1):
                pairs = discs & discs >> step
                if pairs & pairs >> 2 * step:
                    return player
        return 0

    def evaluate(self, state: str) -> int:
        """For each of X's discs, the lines that pass through it. Less the same for O."""
        if (winner := self.winner(state)) or "." not in state:
            return WIN * winner
        return sum(
            lines if disc == "X" else -lines
            for disc, lines in zip(state, _LINES_THROUGH, strict=False)
            if disc != "."
        )

    def show(self, state: str) -> str:
        return state.replace("/", "\n")
