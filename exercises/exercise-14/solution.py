"""Connect Four endgames. Check your work with: grade exercise-14

You may write a board of your own, or use the one that comes with the course:

    from grader.games import ConnectFour

    game = ConnectFour()
    state = game.after("443")   # The state after these moves.
    game.moves(state)           # The columns that can be played: [] once the game is over.
    game.play(state, 5)         # The next state. The old one does not change.
    game.to_move(state)         # 1 for X, who starts, or -1 for O.
    game.winner(state)          # 1 if X has won, -1 if O has, or else 0.
    print(game.show(state))
"""


def solve(moves: str) -> int:
    """Return 1 if the player to move wins with best play, 0 for a draw, and -1 for a loss.

    moves is the game so far: the columns played, from "1" on the left to "7" on the right.
    At least 29 moves have been made, and the game is not over.

    You may add parameters with defaults, and functions and classes of your own.
    """
    raise NotImplementedError  # Replace this line with your code.
