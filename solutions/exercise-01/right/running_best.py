"""A loop for each player, with a running best."""

import math


def minimax(node: int | list, is_max: bool) -> float:
    if isinstance(node, int):
        return float(node)
    if is_max:
        best = -math.inf
        for child in node:
            best = max(best, minimax(child, False))
    else:
        best = math.inf
        for child in node:
            best = min(best, minimax(child, True))
    return best


print(minimax([[3, 5], [2, 9]], True))
