"""A loop with a running best, in floats."""


def min_via_max(a: int, b: int) -> float:
    return -1.0 * max(-a, -b)


def negamax(node: int | list, color: int) -> float:
    if isinstance(node, int):
        return float(node if color == 1 else -node)
    best = float("-inf")
    for child in node:
        score = -negamax(child, -color)
        if score > best:
            best = score
    return best
