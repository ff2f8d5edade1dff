"""Minimax first, with the minimum built from the maximum, and then the sign."""

from functools import reduce


def min_via_max(a: int, b: int) -> int:
    return -max(-a, -b)


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(child, not is_max) for child in node]
    return max(values) if is_max else reduce(min_via_max, values)


def negamax(node: int | list, color: int) -> int:
    return color * minimax(node, color == 1)
