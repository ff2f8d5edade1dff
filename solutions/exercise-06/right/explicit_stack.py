"""No recursion: a stack of frames. Fail-hard with `>=`."""

import math
from collections.abc import Callable, Iterator


class Frame:
    def __init__(self, children: list, is_max: bool, alpha: float, beta: float) -> None:
        self.children: Iterator = iter(children)
        self.is_max, self.alpha, self.beta = is_max, alpha, beta

    def take(self, value: float) -> None:
        if self.is_max:
            self.alpha = min(max(self.alpha, value), self.beta)
        else:
            self.beta = max(min(self.beta, value), self.alpha)


def alphabeta(node: str | list, is_max: bool, evaluate: Callable[[str], int]) -> float:
    stack = [Frame([node], not is_max, -math.inf, math.inf)]
    while True:
        top = stack[-1]
        child = next(top.children, None) if top.alpha < top.beta else None
        if isinstance(child, str):
            top.take(evaluate(child))
        elif child is not None:
            stack.append(Frame(child, not top.is_max, top.alpha, top.beta))
        else:
            stack.pop()
            value = top.alpha if top.is_max else top.beta
            if not stack:
                return value
            stack[-1].take(value)
