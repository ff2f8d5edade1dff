"""Wins and losses seem to be exchanged, as if the result were for the player who has just moved.
Look at whose point of view `solve` answers from.
"""

from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    return -negamax(GAME.after(moves), -1, 1)


def negamax(state: str, alpha: int, beta: int) -> int:
    columns = GAME.moves(state)
    if not columns:
        return GAME.to_move(state) * GAME.winner(state)
    for column in columns:
        alpha = max(alpha, -negamax(GAME.play(state, column), -beta, -alpha))
        if alpha >= beta:
            break
    return alpha
