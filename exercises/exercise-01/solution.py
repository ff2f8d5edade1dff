"""Minimax. Check your work with: grade exercise-01"""


def minimax(node: int | list, is_max: bool) -> int:
    """Return the value of a game tree.

    `node` is an integer (a leaf: the score of a finished game) or a non-empty list of
    nodes (the moves on offer). The players take turns. MAX picks the move with the
    highest value, MIN the one with the lowest. `is_max` says whether MAX moves here.

    Trees may have any depth and width, and need not be even. Leaves may be negative,
    zero or very large.

    minimax([[3, 5], [2, 9]], True) is 3: MIN would answer the two moves with 3 and 2.
    """
    raise NotImplementedError  # Replace this line with your code.


# Keep these lines: one point is for printing this value when the file is run.
if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
