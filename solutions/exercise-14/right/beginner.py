"""A list of lists that is copied for each move, and scanned in full. It prints at every node."""

import copy


def drop(board: list[list[str]], column: int, piece: str) -> list[list[str]]:
    new_board = copy.deepcopy(board)
    for row in range(5, -1, -1):
        if new_board[row][column] == ".":
            new_board[row][column] = piece
            break
    return new_board


def has_won(board: list[list[str]], piece: str) -> bool:
    windows = []
    for row in range(6):
        for column in range(4):
            windows.append([board[row][column + i] for i in range(4)])
    for row in range(3):
        for column in range(7):
            windows.append([board[row + i][column] for i in range(4)])
    for row in range(3):
        for column in range(4):
            windows.append([board[row + i][column + i] for i in range(4)])
            windows.append([board[row + 3 - i][column + i] for i in range(4)])
    return [piece, piece, piece, piece] in windows


def alphabeta(board: list[list[str]], is_x: bool, depth: int, alpha: float, beta: float) -> float:
    print("depth", depth, "board", board)
    if has_won(board, "X"):
        return 100 - depth
    if has_won(board, "O"):
        return depth - 100
    if "." not in board[0]:
        return 0
    if is_x:
        best = -float("inf")
        for column in range(7):
            if board[0][column] == ".":
                value = alphabeta(drop(board, column, "X"), False, depth + 1, alpha, beta)
                best = max(best, value)
                alpha = max(alpha, best)
                if alpha >= beta:
                    break
    else:
        best = float("inf")
        for column in range(7):
            if board[0][column] == ".":
                value = alphabeta(drop(board, column, "O"), True, depth + 1, alpha, beta)
                best = min(best, value)
                beta = min(beta, best)
                if alpha >= beta:
                    break
    return best


def solve(moves: str) -> int:
    board = [["."] * 7 for _ in range(6)]
    is_x = True
    for move in moves:
        board = drop(board, int(move) - 1, "X" if is_x else "O")
        is_x = not is_x
    score = alphabeta(board, is_x, 0, -float("inf"), float("inf"))
    if not is_x:
        score = -score
    if score > 0:
        return 1
    if score < 0:
        return -1
    return 0
