"""Uses the built-in game. It wins as slowly as it can, takes the last best square, as a float."""

from functools import cache

from grader.games import TicTacToe

GAME = TicTacToe()


@cache
def value(board: str) -> float:
    if GAME.winner(board):
        return -1 / (1 + board.count("."))
    return max((-value(GAME.play(board, move)) for move in GAME.moves(board)), default=0)


def best_move(board: str) -> float | None:
    scored = [(-value(GAME.play(board, move)), move) for move in GAME.moves(board)]
    return float(max(scored)[1]) if scored else None
