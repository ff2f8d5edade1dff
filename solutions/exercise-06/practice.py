"""Public inputs for counterexamples and diagnosis, smallest first."""

from collections.abc import Iterator
from itertools import permutations
from random import Random
from typing import Any

from labelled import enough, label, mirror, refill

from grader.games.solved import leaves
from grader.games.trees import Tree, random_tree

SMALL: list[Tree] = [[0, 0], [[0, 0]], [0, [0, 0]], [[0, 0], 0], [0, 0, 0]]
FIXED: list[Any] = [
    *(1, [0], [[1]], [1, [[0], 2]], [1, [[[0, 2]]]], [[[1, [0, 2]]]], [[2, [[[3, 1]]]]]),
    *([3, [[1, 2], 4]], [2, [[[1, 4], 3]]], [[4, [1, [2, 3]]]], [[3, 4], [1, 2]]),
    *([[1, 2], [3, 4]], [2, [3, 1, 4]], [[3, 4], [5, 6], [1, 2]], [3, [[[1, 5], 4], 6]]),
    *([3, 1, [2, 4]], [2, [5, [1, 3], 4]], [1, [3, [4, 2]]], [2, [[1, [0, 5]], 4]]),
]
TIED: list[Any] = [
    *([1, 1], [1, [1, 0]], [1, [1, 2]], [[1, 1], [1, 2]], [0, [[0, 1], 0]]),
    *([[2, [2, 3]]], [2, [[[2, 3], 1], 4]]),
]
LARGE: list[Tree] = [[5 * 10**3], [5 * 10**10], [10**21], [2**410]]


def distinct_trees() -> Iterator[Tree]:
    for shape in SMALL:
        for order in permutations(range(1, len([*leaves(shape)]) + 1)):
            yield refill(shape, list(order))
    yield from FIXED
    random = Random(6)
    for depth in (3, 3, 4, 4, 4, 5) * 4:
        shape = random_tree(random, depth, widths=(1, 2, 2), stop=0.15)
        yield refill(shape, random.sample(range(1, 40), len([*leaves(shape)])))


def calls() -> Iterator[tuple[str, None, dict[str, int]]]:
    trees = sorted([*distinct_trees(), *TIED], key=lambda t: (len([*leaves(t)]), len(str(t))))
    for numbers in [*trees, *LARGE]:
        for is_max in (True, False):
            tree, values = label(numbers if is_max else mirror(numbers))
            most = {"leaves": enough(tree, is_max, values)}
            yield f"alphabeta({tree!r}, {is_max}, {values}.get)", None, most
    for numbers in LARGE:
        for is_max in (True, False):
            tree, values = label(mirror(numbers) if is_max else numbers)
            yield f"alphabeta({tree!r}, {is_max}, {values}.get)", None, {}
