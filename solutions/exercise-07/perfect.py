"""The right answers, for the suite and the practice inputs."""

from functools import cache

from grader.games import TicTacToe

GAME = TicTacToe()


@cache
def value(board: str) -> int:
    """1, 0 or -1, for the player to move."""
    ended = GAME.winner(board) * GAME.to_move(board)
    return max((-value(GAME.play(board, move)) for move in GAME.moves(board)), default=ended)


value(GAME.start)  # A class's suite is imported once, so every submission finds the cache full.


def answers(board: str) -> list[int | None]:
    """Every best square, or just None if the game is over."""
    best = value(board)
    return [move for move in GAME.moves(board) if -value(GAME.play(board, move)) == best] or [None]
