"""Public inputs for counterexamples and diagnosis: small piles, then a few large ones.

The first calls ask for every small pile with takes (1,). That fills a memo that ignores takes
in the same way whatever the program's style, so from then on it calls just the odd piles won.
"""

from collections.abc import Iterator

PILES = range(13)
TAKES = [
    *((2,), (3,), (1, 2), (2, 1), (2, 3), (3, 1), (1, 4), (2, 5), (5, 2), (4, 3), (3, 7)),
    *((1, 2, 3), (3, 2, 1), (1, 3, 4), (4, 1, 3), (1, 5, 2), (2, 4, 7), (20, 2, 3), (1, 2, 3, 4)),
]
LARGE = [(100, (1, 3, 4)), (200, (2, 3, 7)), (200, (7, 3, 90, 2, 4))]
"""Hopeless without a memo. They come last, because practice ends at the first time-out."""


def depends_on_style(sticks: int, takes: tuple[int, ...]) -> bool:
    """Whether such a program is right only if it answers easy piles before it uses its memo."""
    return sticks < min(takes) if sticks % 2 else sticks in takes


def calls() -> Iterator[str]:
    games: list[tuple[int, tuple[int, ...]]] = [(sticks, (1,)) for sticks in PILES]
    games += [(n, takes) for n in PILES[1:] for takes in TAKES if not depends_on_style(n, takes)]
    games += [(4, (1, 2, 3)), (6, (2, 5)), *LARGE]
    for sticks, takes in games:
        yield f"can_win({sticks}, {takes})"
