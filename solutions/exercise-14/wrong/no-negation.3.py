from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    return negamax(GAME.after(moves), -1, 1)


def negamax(state: str, alpha: int, beta: int) -> int:
    columns = GAME.moves(state)
    if not columns:
        return abs(GAME.winner(state))
    for column in columns:
        alpha = max(alpha, negamax(GAME.play(state, column), alpha, beta))
        if alpha >= beta:
            break
    return alpha
