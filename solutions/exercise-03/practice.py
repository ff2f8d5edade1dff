"""Public inputs for counterexamples and diagnosis, smallest first."""

from collections.abc import Iterator


def calls() -> Iterator[tuple[str, list[int]]]:
    for sticks in range(1, 19):
        yield f"best_move({sticks})", [sticks % 4] if sticks % 4 else [1, 2, 3]
