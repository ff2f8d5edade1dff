"""Names the mistake that a program behaves like, or two, or none.

A mistake has one or more fingerprints. A program matches it if its wrong answers are ones
that those fingerprints give, and it fails wherever some one of them fails. A few cases may
disagree, but never the smallest: that is the one the student is shown.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import product

from grader.course.practice import Fingerprint, Mistake

TOLERANCE = 0.1
"""The share of a program's wrong answers that may disagree with the mistake."""
_LEAST_WITNESSES = 3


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


def diagnose_two(
    seen: Fingerprint, cases: Collection[int], firsts: Iterable[Mistake], others: Sequence[Mistake]
) -> Sequence[Mistake]:
    """The one pair of mistakes, if any, that explains it. `firsts` explain its smallest case.

    Where only one of the two fails, the program must do as that one does. Where both fail,
    they may do anything together.
    """
    if len(set(seen.values())) < 2:  # One fault that hides all others, such as an exception.
        return ()
    pairs = {
        frozenset((first.id, other.id)): (first, other)
        for first in firsts
        for other in others
        if other is not first and not (first.remembers or other.remembers)
        for one, two in product(first.fingerprints.values(), other.fingerprints.values())
        if _are_both_in(seen, *({n: d for n, d in e.items() if n in cases} for e in (one, two)))
    }
    return next(iter(pairs.values())) if len(pairs) == 1 else ()


def _are_both_in(seen: Fingerprint, one: Fingerprint, two: Fingerprint) -> bool:
    misfits = len(seen.keys() - one.keys() - two.keys())
    for own, other in ((one, two), (two, one)):
        alone = own.keys() - other.keys()
        witnesses = sum(seen.get(number) == own[number] for number in alone)
        if witnesses < _LEAST_WITNESSES:
            return False
        misfits += len(alone) - witnesses
    return misfits <= TOLERANCE / 2 * len(seen)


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
