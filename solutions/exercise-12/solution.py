"""Expectiminimax: minimax, with a weighted average wherever chance decides."""


def expectiminimax(node: float | tuple) -> float:
    """Return the value that MAX can expect, if both players choose their best."""
    if not isinstance(node, tuple):
        return node
    kind, children = node
    if kind == "chance":
        return sum(probability * expectiminimax(child) for probability, child in children)
    values = [expectiminimax(child) for child in children]
    return max(values) if kind == "max" else min(values)
