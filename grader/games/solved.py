"""Computes right answers for Nim and for alpha-beta, for use in tests and in drawings.

A student's program cannot import this module while it is graded.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def winning_takes(
    sticks: int, takes: Sequence[int] = (1, 2, 3), last_stick_wins: bool = True
) -> list[int]:
    """Return the moves in Nim that win against any opponent: `winning_takes(6)` is `[2]`."""
    is_won: list[bool] = []  # For each size of pile: whether the player to move can win.
    for pile in range(sticks + 1):
        legal = [take for take in takes if take <= pile]
        winning = [take for take in legal if not is_won[pile - take]]
        is_won.append(bool(winning) if legal else not last_stick_wins)
    return winning


def leaves(tree: Any) -> Iterator[Any]:
    """Yield the leaves of a tree of nested lists, from left to right."""
    if type(tree) is list:
        for child in tree:
            yield from leaves(child)
    else:
        yield tree


def cut_offs(tree: Any, is_max: bool, values: Mapping[Any, Any]) -> dict[Any, tuple[Any, Any]]:
    """Return the leaves that standard alpha-beta search skips.

    The tree's leaves are labels, and `values` has the value of each label. The result maps each
    skipped label to the values of alpha and beta at the moment when it is skipped.
    """
    skipped = {}

    def search(node: Any, is_max: bool, alpha: Any, beta: Any) -> Any:
        if type(node) is not list:
            return values[node]
        found = []
        for child in node:
            if alpha >= beta:
                skipped.update(dict.fromkeys(leaves(child), (alpha, beta)))
                continue
            value = search(child, not is_max, alpha, beta)
            found.append(value)
            if is_max:
                alpha = max(alpha, value)
            else:
                beta = min(beta, value)
        return max(found) if is_max else min(found)

    search(tree, is_max, -math.inf, math.inf)
    return skipped
