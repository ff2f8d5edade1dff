"""A player seems able to get 0 even when no move gives it. Look at what your running best is
before the first child.
"""


def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return sum(probability * expectiminimax(child) for probability, child in children)
    values = [expectiminimax(child) for child in children]
    return max(0, *values) if kind == "max" else min(values)
