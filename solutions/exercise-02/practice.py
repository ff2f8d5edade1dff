"""Public inputs for counterexamples and diagnosis, smallest first."""

from collections.abc import Iterator


def calls() -> Iterator[str]:
    for sticks in range(19):
        yield f"negamax({sticks})"
