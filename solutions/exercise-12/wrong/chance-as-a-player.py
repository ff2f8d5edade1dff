"""A chance node seems to pick its best or its worst outcome, as a player would. Nobody chooses
there: look at how your code combines the outcomes.
"""


def expectiminimax(node: float | tuple) -> float:
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return min(expectiminimax(child) for _, child in children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
