"""A class with make and undo. Alpha-beta tries the centre first, and prefers quick wins."""

import math

ORDER = (4, 0, 2, 6, 8, 1, 3, 5, 7)
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Position:
    def __init__(self, board: str) -> None:
        self.cells = list(board)

    def is_won(self) -> bool:
        cells = self.cells
        return any(cells[a] == cells[b] == cells[c] != "." for a, b, c in LINES)

    def search(self, alpha: float, beta: float) -> tuple[float, int | None]:
        empty = [square for square in ORDER if self.cells[square] == "."]
        if self.is_won():
            return -1.0 - len(empty), None
        if not empty:
            return 0.0, None
        best = None
        for square in empty:
            self.cells[square] = "X" if len(empty) % 2 else "O"
            score = -self.search(-beta, -alpha)[0]
            self.cells[square] = "."
            if score > alpha:
                alpha, best = score, square
            if alpha >= beta:
                break
        return alpha, best


def best_move(board: str) -> int | None:
    return Position(board).search(-math.inf, math.inf)[1]
