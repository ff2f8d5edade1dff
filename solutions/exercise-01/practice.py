"""Public inputs for counterexamples and diagnosis, smallest first."""

from collections.abc import Iterator

from grader.games.trees import practice_trees


def calls() -> Iterator[str]:
    for tree in practice_trees():
        yield f"minimax({tree}, True)"
        yield f"minimax({tree}, False)"
