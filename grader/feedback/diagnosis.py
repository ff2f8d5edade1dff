"""Names the mistake that a program behaves like, or none.

A mistake has one or more fingerprints. A program matches it if its wrong answers are ones
that those fingerprints give, and it fails wherever some one of them fails. A few cases may
disagree, but never the smallest: that is the one the student is shown.
"""

from collections.abc import Collection, Iterable

from grader.feedback.practice import Fingerprint, Mistake

TOLERANCE = 0.1
"""The share of a program's wrong answers that may disagree with the mistake."""


def explains(mistake: Mistake, number: int, behaviour: str) -> bool:
    return any(known.get(number) == behaviour for known in mistake.fingerprints.values())


def diagnose(
    seen: Fingerprint, cases: Collection[int], mistakes: Iterable[Mistake]
) -> Mistake | None:
    """`seen` is the program's fingerprint on `cases`, which are those of one function."""
    fits = [
        ((*fit, _shows_earlier(mistake, cases)), mistake)
        for mistake in mistakes
        if (fit := _misfit(seen, cases, mistake))
    ]
    fits.sort(key=lambda pair: pair[0])
    if not fits or (len(fits) > 1 and fits[0][0] == fits[1][0]):
        return None
    return fits[0][1]


def _shows_earlier(mistake: Mistake, cases: Collection[int]) -> bool:
    """Whether it would have been recognised in another function first. That breaks a tie."""
    return all(min(seen, default=-1) not in cases for seen in mistake.fingerprints.values())


def _misfit(seen: Fingerprint, cases: Collection[int], mistake: Mistake) -> tuple[int, int] | None:
    """Disagreements with the mistake, then with its nearest fingerprint. None for no match."""
    if not seen or not explains(mistake, min(seen), seen[min(seen)]):
        return None
    known = [
        own
        for fingerprint in mistake.fingerprints.values()
        if (own := {number: does for number, does in fingerprint.items() if number in cases})
    ]
    unexplained = sum(not explains(mistake, number, does) for number, does in seen.items())
    missed = min(len(own.keys() - seen.keys()) for own in known)
    if unexplained + missed > TOLERANCE * len(seen):
        return None
    nearest = min(len({number for number, _ in own.items() ^ seen.items()}) for own in known)
    return unexplained + missed, nearest
