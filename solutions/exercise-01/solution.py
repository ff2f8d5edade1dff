"""Minimax: each player picks the child that is best for them."""


def minimax(node: int | list, is_max: bool) -> int:
    """Return the value of a game tree, with MAX to move if `is_max`."""
    if not isinstance(node, list):
        return node
    values = [minimax(child, not is_max) for child in node]
    return max(values) if is_max else min(values)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
