"""From minimax to negamax. Check your work with: grade exercise-04"""


def min_via_max(a: int, b: int) -> int:
    """Return the smaller of two numbers, using `max` and negation.

    min_via_max(3, 7) is 3.
    """
    raise NotImplementedError  # Replace this line with your code.


def negamax(node: int | list, color: int) -> int:
    """Return the value of a game tree for the side to move.

    `node` is an integer leaf or a non-empty list of nodes, and the players take turns.
    Leaves are scored for MAX. `color` is +1 when MAX is to move and -1 when MIN is, so
    the result is the tree's minimax value times `color`.

    Trees may have any depth and width, and need not be even. Leaves may be negative,
    zero or very large.

    negamax([[3, 5], [2, 9]], 1) is 3, and negamax([[3, 5], [2, 9]], -1) is -5.
    """
    raise NotImplementedError  # Replace this line with your code.
