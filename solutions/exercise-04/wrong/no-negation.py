"""A child's value seems to be used as if it were your own. In the child the other side is
to move, so the value that comes back is theirs. Look at what you do with the result of the
recursive call.
"""


def min_via_max(a: int, b: int) -> int:
    return -max(-a, -b)


def negamax(node: int | list, color: int) -> int:
    if not isinstance(node, list):
        return color * node
    return max(negamax(child, -color) for child in node)
