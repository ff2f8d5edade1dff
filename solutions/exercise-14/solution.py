"""A Connect Four endgame solver: alpha-beta in negamax form, to the end of the game."""

from grader.games import ConnectFour

GAME = ConnectFour()


def solve(moves: str) -> int:
    """Return 1, 0 or -1: a win, a draw or a loss for the player to move."""
    # No result is outside this window, so the first win that is found ends a node's search.
    return negamax(GAME.after(moves), -1, 1)


def negamax(state: str, alpha: int, beta: int) -> int:
    """Return the value for the player to move, or the bound that it lies beyond."""
    columns = GAME.moves(state)
    if not columns:
        return GAME.to_move(state) * GAME.winner(state)
    for column in columns:
        alpha = max(alpha, -negamax(GAME.play(state, column), -beta, -alpha))
        if alpha >= beta:
            break
    return alpha
