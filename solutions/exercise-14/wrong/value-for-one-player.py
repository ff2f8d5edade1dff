"""The result seems to be for the same player every time, whoever is to move. Look at whose point
of view your search takes, and at what `solve` does with its value.
"""

from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    state = GAME.after(moves)
    return GAME.to_move(state) * negamax(state, -1, 1)


def negamax(state: str, alpha: int, beta: int) -> int:
    columns = GAME.moves(state)
    if not columns:
        return GAME.to_move(state) * GAME.winner(state)
    for column in columns:
        alpha = max(alpha, -negamax(GAME.play(state, column), -beta, -alpha))
        if alpha >= beta:
            break
    return alpha
