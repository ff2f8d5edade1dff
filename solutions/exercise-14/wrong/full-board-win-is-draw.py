"""A four that is made with the very last disc seems to count as a draw. Look at the order of your
tests for the end of the game.
"""

from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    return negamax(GAME.after(moves), -1, 1)


def negamax(state: str, alpha: int, beta: int) -> int:
    if "." not in state:
        return 0
    columns = GAME.moves(state)
    if not columns:
        return GAME.to_move(state) * GAME.winner(state)
    for column in columns:
        alpha = max(alpha, -negamax(GAME.play(state, column), -beta, -alpha))
        if alpha >= beta:
            break
    return alpha
