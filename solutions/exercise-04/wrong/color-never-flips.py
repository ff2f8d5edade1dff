"""The side to move never seems to change: every leaf is scored for whoever moved at the
root. Look at what each recursive call is told about whose turn it is.
"""


def min_via_max(a: int, b: int) -> int:
    return -max(-a, -b)


def negamax(node: int | list, color: int) -> int:
    if not isinstance(node, list):
        return color * node
    return max(-negamax(child, color) for child in node)
