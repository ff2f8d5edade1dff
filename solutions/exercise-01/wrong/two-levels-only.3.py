"""With a running best, which fails on a third level."""


def minimax(node: int | list, is_max: bool) -> float:
    if not isinstance(node, list):
        return node
    best = float("-inf") if is_max else float("inf")
    for child in node:
        replies = child if isinstance(child, list) else [child]
        best = max(best, min(replies)) if is_max else min(best, max(replies))
    return best
