"""Tic-tac-toe by negamax. A board's value is for the player to move: 1, 0 or -1."""

from functools import cache

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def is_won(board: str) -> bool:
    return any(board[a] == board[b] == board[c] != "." for a, b, c in LINES)


def empty_squares(board: str) -> list[int]:
    return [square for square, mark in enumerate(board) if mark == "."]


def marked(board: str, square: int) -> str:
    mark = "X" if board.count("X") == board.count("O") else "O"
    return board[:square] + mark + board[square + 1 :]


@cache  # Not needed, but the 549,946 nodes of the game are only 5,478 different boards.
def negamax(board: str) -> int:
    if is_won(board):
        return -1  # The line is the opponent's, who has just moved.
    return max((-negamax(marked(board, square)) for square in empty_squares(board)), default=0)


def best_move(board: str) -> int | None:
    """Return a best square for the player to move, or None if the game is over."""
    if is_won(board):
        return None
    squares = empty_squares(board)
    return max(squares, key=lambda square: -negamax(marked(board, square)), default=None)
