"""A child seems to learn its parent's bound, but not what was found higher up. Look at which
of the two bounds each recursive call is given, and at what they start from.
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
        window = (max(values, default=-math.inf), math.inf)
        if not is_max:
            window = (-math.inf, min(values, default=math.inf))
        value = alphabeta(child, not is_max, evaluate, *window)
        values.append(value)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return max(values) if is_max else min(values)
