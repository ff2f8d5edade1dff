"""A chance node's value seems to shrink with the number of its outcomes. Work out by hand what a
coin that pays 4 on either side is worth, then follow your code on it.
"""


def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        total = sum(probability * expectiminimax(child) for probability, child in children)
        return total / len(children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
