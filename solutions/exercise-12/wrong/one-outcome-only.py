"""Only the first or the last outcome of a chance node seems to reach the result. Look at how your
loop keeps its total, and at where it returns.
"""


def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        total = 0.0
        for probability, child in children:
            total = probability * expectiminimax(child)
        return total
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
