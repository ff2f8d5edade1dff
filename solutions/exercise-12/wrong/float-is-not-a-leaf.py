"""Your code does not seem to take a number such as 0.5 for a leaf. Look at the test that ends the
recursion.
"""


def expectiminimax(node: float | tuple) -> float:
    if isinstance(node, int):
        return node
    kind, children = node
    if kind == "chance":
        return sum(probability * expectiminimax(child) for probability, child in children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
