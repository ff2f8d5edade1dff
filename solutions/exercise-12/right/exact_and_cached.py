"""It freezes the tree for a cache, works in fractions, and divides by the total probability."""

from fractions import Fraction
from functools import cache
from typing import Any


def freeze(item: Any) -> Any:
    return tuple(map(freeze, item)) if isinstance(item, list | tuple) else item


@cache
def value(node: Any) -> Fraction:
    if not isinstance(node, tuple):
        return Fraction(node)
    kind, children = node
    if kind == "chance":
        total = sum(Fraction(p) for p, _ in children)
        return sum((Fraction(p) * value(child) for p, child in children), Fraction()) / total
    return sorted(map(value, children))[-1 if kind == "max" else 0]


def expectiminimax(node: Any) -> Fraction:
    return value(freeze(node))
