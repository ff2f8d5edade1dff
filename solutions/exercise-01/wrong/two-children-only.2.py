"""By index, so a node with one child raises."""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(node[0], not is_max), minimax(node[1], not is_max)]
    return max(values) if is_max else min(values)
