from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    return negamax(GAME.after(moves), -2, 2)


def negamax(state: str, alpha: int, beta: int) -> int:
    columns = GAME.moves(state)
    if not columns:
        return GAME.to_move(state) * GAME.winner(state)
    best = -2
    for column in columns:
        best = max(best, negamax(GAME.play(state, column), -beta, -alpha))
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    return best
