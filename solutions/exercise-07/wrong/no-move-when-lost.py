"""When every move loses, no square seems to be chosen. Look at where your best score starts,
and at whether a losing move can beat it.
"""

from functools import cache

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def winner(board: str) -> int:
    lines = [board[a] + board[b] + board[c] for a, b, c in LINES]
    return 1 if "XXX" in lines else -1 if "OOO" in lines else 0


def scores(board: str, side: int) -> dict[int, int]:
    """For each empty square, X's result if `side` (1 for X, -1 for O) plays there."""
    mark = "X" if side == 1 else "O"
    empty = [n for n in range(9) if board[n] == "."]
    return {n: minimax(board[:n] + mark + board[n + 1 :], -side) for n in empty}


@cache
def minimax(board: str, side: int) -> int:
    if winner(board) or "." not in board:
        return winner(board)
    return (max if side == 1 else min)(scores(board, side).values())


def best_move(board: str) -> int | None:
    if winner(board) or "." not in board:
        return None
    side = 1 if board.count("X") == board.count("O") else -1
    score = scores(board, side)
    best, best_score = None, -1
    for square in score:
        if side * score[square] > best_score:
            best, best_score = square, side * score[square]
    return best
