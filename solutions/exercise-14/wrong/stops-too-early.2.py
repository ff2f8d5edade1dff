from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    return negamax(GAME.after(moves), 2, -1, 1)


def negamax(state: str, depth: int, alpha: int, beta: int) -> int:
    columns = GAME.moves(state)
    if depth == 0 or not columns:
        return GAME.to_move(state) * GAME.winner(state)
    for column in columns:
        alpha = max(alpha, -negamax(GAME.play(state, column), depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha
