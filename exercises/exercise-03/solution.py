"""The best move in Nim. Check your work with: grade exercise-03"""


def best_move(sticks: int) -> int:
    """Return how many sticks to take from a pile of 1 to 18.

    In turn, each player takes 1, 2 or 3 sticks, but never more than there are. Whoever
    takes the last stick wins. If the player to move can force a win, the move must keep
    that win. If not, any legal move is right.

    best_move(6) is 2. You may add functions of your own to this file.
    """
    raise NotImplementedError  # Replace this line with your code.
