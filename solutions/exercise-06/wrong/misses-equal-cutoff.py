"""The search seems to go on when alpha and beta are equal. Can the rest of that node's children
still change the result? Look at the comparison that ends the loop.
"""

import math
from collections.abc import Callable


def alphabeta(
    node: str | list,
    is_max: bool,
    evaluate: Callable[[str], int],
    alpha: float = -math.inf,
    beta: float = math.inf,
) -> float:
    if isinstance(node, str):
        return evaluate(node)
    for child in node:
        value = alphabeta(child, not is_max, evaluate, alpha, beta)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha > beta:
            break
    return alpha if is_max else beta
