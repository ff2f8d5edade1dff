"""Every child is told that MAX is to move."""


def min_via_max(a: int, b: int) -> int:
    return -max(-a, -b)


def negamax(node: int | list, color: int) -> int:
    if not isinstance(node, list):
        return color * node
    return max(-negamax(child, 1) for child in node)
