"""With a running best, which fails on the first None."""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    best = float("-inf") if is_max else float("inf")
    for child in node:
        value = minimax(child, not is_max)
        best = max(best, value) if is_max else min(best, value)
