"""Only for MAX."""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    if is_max:
        return minimax(node[0], False)
    return min(minimax(child, True) for child in node)
