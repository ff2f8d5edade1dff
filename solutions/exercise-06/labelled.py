"""A tree of numbers as a tree of labels, for the suite and the practice inputs."""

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


def refill(tree: Tree, numbers: list[int]) -> Tree:
    """The same shape, with leaves taken from the end of `numbers`."""
    return [refill(child, numbers) for child in tree] if isinstance(tree, list) else numbers.pop()


def mirror(tree: Tree) -> Tree:
    """The same tree for the other player."""
    return [mirror(child) for child in tree] if isinstance(tree, list) else -tree
