"""By unpacking, so any other width raises."""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    left, right = node
    values = [minimax(left, not is_max), minimax(right, not is_max)]
    return max(values) if is_max else min(values)
