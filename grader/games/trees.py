"""Creates and solves game trees that are written as nested lists.

A leaf is a number. For example, `[[3, 5], [2, 9]]` has two moves, and each has two replies.
"""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeAlias

Tree: TypeAlias = "int | list[Tree]"


def value(tree: Tree, is_max: bool) -> int:
    """Return the minimax value of a tree. For example, `value([[3, 5], [2, 9]], True)` is 3."""
    if not isinstance(tree, list):
        return tree
    values = [value(child, not is_max) for child in tree]
    return max(values) if is_max else min(values)


def random_tree(
    random: Random,
    depth: int,
    leaves: Sequence[int] = range(1, 100),
    widths: Sequence[int] = (2, 3),
    stop: float = 0.0,
) -> Tree:
    """Return a random tree in which a leaf is at most `depth` moves from the root.

    Each leaf's value is chosen from `leaves`, and each node's number of children from `widths`.
    `stop` is the probability that a node below the root becomes a leaf early.
    """
    if depth == 0:
        return random.choice(leaves)
    return [
        random_tree(random, 0 if random.random() < stop else depth - 1, leaves, widths, stop)
        for _ in range(random.choice(widths))
    ]


def practice_trees() -> list[Tree]:
    """Return a fixed list of small trees with many different shapes and values, smallest first."""
    trees: list[Any] = [
        *(1, 0, -1, [1], [0], [-1], [[1]], [[-1]]),
        *([0, 1], [1, 0], [1, 2], [2, 1], [-1, -2], [-2, -1], [0, -1], [1, 1]),
        *([[0, 1]], [[1, 0]], [[1], 0], [0, [1]], [2, [1]], [[1], [2]], [[2], [1]]),
        *([1, 2, 3], [3, 2, 1], [1, 3, 2], [3, 1, 2], [2, 1, 3], [-2, -3, -1]),
        *([[[0, 1]]], [[[2, 1]]], [[[[0, 1]]]], [[[[[[[[0, 1]]]]]]]]),
        *([2, [1, 3]], [[1, 3], 2], [[1, 2], [0, 3]], [[3, 2, 1], [2, 1, 3]]),
        *([[2, 1], [1, 2, 3], [3, 2]], [[-2, -1], [0, -1]], [[0, 1], [[0, 1]]]),
        *([[[0, 1], [3, 2]], [[2, 1], [1, 3]]], [[[-2, -1], [1, 2]], [[0, -1], [1, 0]]]),
        *([1, 1, 1, 2], [1, 1, 1, 0], [1, 1, 1, 1, 1, 1, 1, 0, 2]),
    ]
    # These values catch programs that use a large number, such as 999, in place of infinity.
    # A float can hold each of them exactly.
    for large in (5 * 10**3, 5 * 10**10, 10**21, 2**410):
        trees += [[large], [-large]]
    return sorted(trees, key=_size)


def _size(tree: Tree) -> tuple[bool, int]:
    """Return a tree's sort key: whether a leaf is outside -99 to 99, then its number of nodes."""
    if not isinstance(tree, list):
        return abs(tree) > 99, 1
    sizes = [_size(child) for child in tree]
    return any(is_large for is_large, _ in sizes), 1 + sum(nodes for _, nodes in sizes)
