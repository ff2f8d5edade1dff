"""Only for MAX."""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(child, not is_max) for child in node]
    if not is_max:
        return min(values)
