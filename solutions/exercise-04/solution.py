"""Negamax: both players maximise, and every value changes sign on its way up."""


def min_via_max(a: int, b: int) -> int:
    """Return the smaller of two numbers."""
    return -max(-a, -b)


def negamax(node: int | list, color: int) -> int:
    """Return the value of a game tree for the side to move: +1 is MAX, -1 is MIN."""
    if not isinstance(node, list):
        return color * node
    return max(-negamax(child, -color) for child in node)
