"""The turn never seems to pass to the other player. Look at what each recursive call is told
about whose turn it is.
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
    values = []
    for child in node:
        value = alphabeta(child, is_max, evaluate, alpha, beta)
        values.append(value)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return max(values) if is_max else min(values)
