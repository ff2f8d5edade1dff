"""A tree of numbers as a tree of labels, for the suite and the practice inputs."""

import math
from itertools import count
from string import ascii_lowercase
from typing import Any

from grader.games.solved import cut_offs
from grader.games.trees import Tree


def label(tree: Tree) -> tuple[Any, dict[str, int]]:
    """`label([3, [5]])` is `["a", ["b"]]` and `{"a": 3, "b": 5}`."""
    values = {}
    numbers = count()

    def visit(node: Tree) -> Any:
        if isinstance(node, list):
            return [visit(child) for child in node]
        round, place = divmod(next(numbers), 26)
        name = f"{ascii_lowercase[place]}{round or ''}"
        values[name] = node
        return name

    return visit(tree), values


def enough(tree: Any, is_max: bool, values: dict[str, int]) -> int:
    """How many leaves textbook alpha-beta reads."""
    return len(values) - len(cut_offs(tree, is_max, values))


def enough_without_equality(tree: Any, is_max: bool, values: dict[str, int]) -> int:
    """The most that alpha-beta reads if it cuts off on `>` only, in any style.

    That is the style in which a node gives back its bound, for then only a leaf can cut off.
    """
    read = set()

    def search(node: Any, color: int, alpha: float, beta: float) -> float:
        if isinstance(node, str):
            read.add(node)
            return color * values[node]
        for child in node:
            alpha = max(alpha, -search(child, -color, -beta, -alpha))
            if alpha > beta:
                return beta
        return alpha

    search(tree, 1 if is_max else -1, -math.inf, math.inf)
    return len(read)


def refill(tree: Tree, numbers: list[int]) -> Tree:
    """The same shape, with leaves taken from the end of `numbers`."""
    return [refill(child, numbers) for child in tree] if isinstance(tree, list) else numbers.pop()


def mirror(tree: Tree) -> Tree:
    """The same tree for the other player."""
    return [mirror(child) for child in tree] if isinstance(tree, list) else -tree
