"""Game trees as nested lists: `[[3, 5], [2, 9]]` has two moves, each with two replies."""

from collections.abc import Sequence
from random import Random
from typing import TypeAlias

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
