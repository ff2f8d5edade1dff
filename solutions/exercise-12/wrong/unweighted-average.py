"""Every outcome of a chance node seems to count the same, however likely it is. Look at what your
code does with the first item of each pair.
"""


def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return sum(expectiminimax(child) for _, child in children) / len(children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
