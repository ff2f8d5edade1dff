"""A child's value seems to be used as it is, though it is for the other player. Look at what your
code does with the result of the recursive call.
"""

from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    return negamax(GAME.after(moves), -1, 1)


def negamax(state: str, alpha: int, beta: int) -> int:
    columns = GAME.moves(state)
    if not columns:
        return GAME.to_move(state) * GAME.winner(state)
    for column in columns:
        alpha = max(alpha, negamax(GAME.play(state, column), alpha, beta))
        if alpha >= beta:
            break
    return alpha
