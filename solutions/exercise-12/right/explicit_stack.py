"""No recursion: it lists the nodes, parents first, and scores them from the end."""

import math
from typing import Any


def expectiminimax(node: Any) -> float:
    stack, order = [node], []
    while stack:
        order.append(top := stack.pop())
        if isinstance(top, tuple):
            stack += [child for _, child in top[1]] if top[0] == "chance" else top[1]
    values: dict[int, float] = {}
    for each in reversed(order):
        match each:
            case "chance", outcomes:
                values[id(each)] = math.fsum(p * values[id(child)] for p, child in outcomes)
            case kind, children:
                choose = max if kind == "max" else min
                values[id(each)] = choose(values[id(child)] for child in children)
            case _:
                values[id(each)] = float(each)
    return values[id(node)]
