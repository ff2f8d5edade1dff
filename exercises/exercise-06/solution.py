"""Alpha-beta pruning. Check your work with: grade exercise-06"""

from collections.abc import Callable


def alphabeta(node: str | list, is_max: bool, evaluate: Callable[[str], int]) -> float:
    """Return the minimax value of a tree, and read as few leaves as alpha-beta does.

    A node is a list of nodes, or a leaf. A leaf is a label, and evaluate(label) is its value.
    Take the children from left to right, and cut off as soon as alpha >= beta.

    With values = {"a": 3, "b": 5, "c": 2, "d": 9},
    alphabeta([["a", "b"], ["c", "d"]], True, values.get) is 3, and never reads "d".
    You may add parameters with defaults, and functions of your own.
    """
    raise NotImplementedError  # Replace this line with your code.
