"""One player's moves seem to be averaged, as if that player moved at random. Look at which kinds
of node reach your code for an average.
"""


def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return sum(probability * expectiminimax(child) for probability, child in children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else sum(values) / len(values)
