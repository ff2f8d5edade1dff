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
    side = 1 if board.count("X") == board.count("O") else -1
    score = scores(board, side)
    return max(score, key=lambda square: side * score[square])
