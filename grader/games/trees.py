"""Game trees as nested lists: `[[3, 5], [2, 9]]` has two moves, each with two replies."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeAlias

Tree: TypeAlias = "int | list[Tree]"


def value(tree: Tree, is_max: bool) -> int:
    """The minimax value: `value([[3, 5], [2, 9]], True)` is 3."""
    if not isinstance(tree, list):
        return tree
    return (max if is_max else min)(value(child, not is_max) for child in tree)


def random_tree(
    random: Random,
    depth: int,
    leaves: Sequence[int] = range(1, 100),
    widths: Sequence[int] = (2, 3),
    stop: float = 0.0,
) -> Tree:
    """A tree of at most `depth` levels. Below the root, a branch ends early with chance `stop`."""
    if depth == 0:
        return random.choice(leaves)
    return [
        random_tree(random, 0 if random.random() < stop else depth - 1, leaves, widths, stop)
        for _ in range(random.choice(widths))
    ]


def practice_trees() -> list[Tree]:
    """Small trees of every shape and range of values, smallest first. The same every time."""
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
    # Each is exact as a float, and beyond another of the usual stand-ins for infinity.
    for large in (5 * 10**3, 5 * 10**10, 10**21, 2**410):
        trees += [[large], [-large]]
    return sorted(trees, key=_size)


def _size(tree: Tree) -> tuple[bool, int]:
    """Trees with long numbers come last, and otherwise those with fewer nodes first."""
    if not isinstance(tree, list):
        return abs(tree) > 99, 1
    sizes = [_size(child) for child in tree]
    return any(long for long, _ in sizes), 1 + sum(nodes for _, nodes in sizes)
