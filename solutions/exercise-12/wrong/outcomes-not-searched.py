"""Your code seems to expect a number as each outcome of a chance node. Look at what it does when
an outcome is a tree.
"""


def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return sum(probability * child for probability, child in children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
