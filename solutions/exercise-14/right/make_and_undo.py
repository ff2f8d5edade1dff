"""A class with make and undo. Fail-soft with `>`, right to left, and it answers with a float."""

import math


class Board:
    def __init__(self) -> None:
        self.columns: list[list[int]] = [[] for _ in range(7)]
        self.player = 1

    def make(self, column: int) -> None:
        self.columns[column].append(self.player)
        self.player = -self.player

    def undo(self, column: int) -> None:
        self.player = self.columns[column].pop()

    def run(self, x: int, y: int, dx: int, dy: int) -> int:
        """How many more of the last mover's discs follow in one direction."""
        x, y = x + dx, y + dy
        if 0 <= x < 7 and 0 <= y < len(self.columns[x]) and self.columns[x][y] != self.player:
            return 1 + self.run(x, y, dx, dy)
        return 0

    def won_by(self, x: int) -> bool:
        y = len(self.columns[x]) - 1
        steps = ((1, 0), (0, 1), (1, 1), (1, -1))
        return any(self.run(x, y, dx, dy) + self.run(x, y, -dx, -dy) >= 3 for dx, dy in steps)

    def search(self, alpha: float = -math.inf, beta: float = math.inf) -> float:
        free = [column for column in range(6, -1, -1) if len(self.columns[column]) < 6]
        best = -math.inf if free else 0.0
        for column in free:
            self.make(column)
            value = 1.0 if self.won_by(column) else -self.search(-beta, -max(alpha, best))
            self.undo(column)
            best = max(best, value)
            if best > beta:
                break
        return best


def solve(moves: str) -> float:
    board = Board()
    for move in moves:
        board.make(int(move) - 1)
    return board.search()
