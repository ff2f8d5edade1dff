"""The best move in tic-tac-toe. Check your work with: grade exercise-07"""


def best_move(board: str) -> int | None:
    """Return a best square for the player to move, or None if the game is over.

    The board is nine of "X", "O" and ".", row by row. X starts. The squares are:

        0 1 2
        3 4 5
        6 7 8

    best_move("XXOXOX.O.") is 6: O is to move, and completes a line.
    You may add functions of your own to this file.
    """
    raise NotImplementedError  # Replace this line with your code.
