"""A leaf seems to come back as it is, whoever is to move. Leaves are scored for MAX, but
every answer must be for the side to move. Look at your base case.
"""


def min_via_max(a: int, b: int) -> int:
    return -max(-a, -b)


def negamax(node: int | list, color: int) -> int:
    if not isinstance(node, list):
        return node
    return max(-negamax(child, -color) for child in node)
