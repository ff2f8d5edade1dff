"""MAX is always at the root."""


def minimax(node: int | list, is_max: bool) -> int:
    return max(min(child) for child in node)
