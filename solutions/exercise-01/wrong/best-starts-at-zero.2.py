"""Only for MAX."""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    if is_max:
        return max([0] + [minimax(child, False) for child in node])
    return min(minimax(child, True) for child in node)
