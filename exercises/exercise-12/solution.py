"""Games of chance. Check your work with: grade exercise-12"""


def expectiminimax(node: float | tuple) -> float:
    """Return the value of a tree for MAX.

    A node is a number, ("max", [node, ...]), ("min", [node, ...]),
    or ("chance", [(probability, node), ...]).

    expectiminimax(("chance", [(0.25, 8), (0.75, 2)])) is 3.5.
    """
    raise NotImplementedError  # Replace this line with your code.
