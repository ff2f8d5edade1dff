"""Public inputs for counterexamples and diagnosis, smallest first."""

from collections.abc import Iterator

from grader.games.trees import practice_trees


def calls() -> Iterator[str]:
    for a, b in [(1, 2), (1, 1), (0, 1), (0, -1), (-1, -2), (-2, 1), (2**401, 2**402)]:
        yield f"min_via_max({a}, {b})"
        yield f"min_via_max({b}, {a})"
    for tree in practice_trees():
        yield f"negamax({tree}, 1)"
        yield f"negamax({tree}, -1)"
