"""Finds the known mistake, or the pair of known mistakes, that a program behaves like.

A fingerprint lists the practice cases that a program gets wrong, and what it does for each. A
mistake has one fingerprint for each of its programs in `wrong/`. A program matches a mistake if

- each of its wrong answers is in one of the mistake's fingerprints, and
- it fails all the cases of at least one of those fingerprints.

A few cases may disagree, but never the smallest failing one, because the student is shown that.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import product

from grader.course.practice import Fingerprint, Mistake

_TOLERANCE = 0.1
"""The share of a program's wrong answers that may disagree with the mistake."""
_MIN_CASES_PER_MISTAKE = 3
"""In a pair, each mistake must explain this many wrong answers where the other does not fail."""


def explains(mistake: Mistake, number: int, behaviour: str) -> bool:
    """Return whether one of a mistake's programs in `wrong/` fails a practice input in this way.

    `number` is the input's index, and `behaviour` describes a wrong answer, as "raises IndexError"
    does.
    """
    return any(known.get(number) == behaviour for known in mistake.fingerprints.values())


def diagnose(
    fingerprint: Fingerprint, cases: Collection[int], mistakes: Iterable[Mistake]
) -> Mistake | None:
    """Return the mistake that best matches a program, or None if there is no match or a tie.

    `cases` are the indexes of the practice inputs for one function. `fingerprint` describes the
    program's wrong answer to each of those that it fails.
    """
    ranked = []
    for mistake in mistakes:
        if distance := _distance(fingerprint, cases, mistake):
            rank = (*distance, _first_fails_elsewhere(mistake, cases))
            ranked.append((rank, mistake))
    if not ranked:
        return None
    best_rank = min(rank for rank, _ in ranked)
    best = [mistake for rank, mistake in ranked if rank == best_rank]
    return best[0] if len(best) == 1 else None


def diagnose_pair(
    fingerprint: Fingerprint,
    cases: Collection[int],
    firsts: Iterable[Mistake],
    others: Sequence[Mistake],
) -> Sequence[Mistake]:
    """Return the two mistakes that together explain a program, or () unless exactly one pair does.

    `fingerprint` describes the program's wrong answers to the practice inputs whose indexes are in
    `cases`. One mistake is taken from `firsts`, which explain the smallest failing input, and one
    from `others`. On an input that only one of the two mistakes gets wrong, the program must behave
    like that one. On an input that both get wrong, it may do anything.
    """
    if len(set(fingerprint.values())) < 2:
        return ()  # One bug hides any others, for example by always raising an exception.
    pairs = {}
    for first, other in product(firsts, others):
        if other is first or first.remembers or other.remembers:
            continue
        known = product(_fingerprints_on(cases, first), _fingerprints_on(cases, other))
        if any(_is_combination_of(fingerprint, one, two) for one, two in known):
            pairs[frozenset((first.id, other.id))] = first, other
    return next(iter(pairs.values())) if len(pairs) == 1 else ()


def _fingerprints_on(cases: Collection[int], mistake: Mistake) -> list[dict[int, str]]:
    """Return the wrong answers of each of a mistake's programs, on only these practice inputs.

    `cases` are the indexes of the inputs. A program that gets all of them right is left out.
    """
    limited = (
        {number: behaviour for number, behaviour in known.items() if number in cases}
        for known in mistake.fingerprints.values()
    )
    return [known for known in limited if known]


def _is_combination_of(fingerprint: Fingerprint, one: Fingerprint, two: Fingerprint) -> bool:
    """Return whether a program's wrong answers look like the result of having two known bugs.

    Each argument describes one program's wrong answers, by practice input. `one` and `two` are from
    programs that each have one of the bugs.
    """
    disagreements = len(fingerprint.keys() - one.keys() - two.keys())
    for known, other in ((one, two), (two, one)):
        exclusive = known.keys() - other.keys()
        agreements = sum(fingerprint.get(number) == known[number] for number in exclusive)
        if agreements < _MIN_CASES_PER_MISTAKE:
            return False
        disagreements += len(exclusive) - agreements
    return disagreements <= _TOLERANCE / 2 * len(fingerprint)


def _first_fails_elsewhere(mistake: Mistake, cases: Collection[int]) -> bool:
    """Return whether each of a mistake's programs first fails on a practice input outside `cases`.

    `cases` are the indexes of one function's inputs, so such a mistake would have been recognised
    in another function first. If two mistakes match a program equally well, this one loses.
    """
    return all(min(known, default=-1) not in cases for known in mistake.fingerprints.values())


def _distance(
    fingerprint: Fingerprint, cases: Collection[int], mistake: Mistake
) -> tuple[int, int] | None:
    """Return how much a program's wrong answers differ from a mistake's, or None for no match.

    The mistake may have several programs in `wrong/`. The first number counts the wrong answers
    that none of them gives, plus the fewest inputs that one of them fails and this program passes.
    The second counts the inputs on which this program differs from the most similar of them.
    """
    if not fingerprint:
        return None
    smallest = min(fingerprint)
    if not explains(mistake, smallest, fingerprint[smallest]):
        return None
    known_fingerprints = _fingerprints_on(cases, mistake)
    unexplained = sum(not explains(mistake, number, each) for number, each in fingerprint.items())
    not_failed = min(len(known.keys() - fingerprint.keys()) for known in known_fingerprints)
    if unexplained + not_failed > _TOLERANCE * len(fingerprint):
        return None
    nearest = min(_count_differences(known, fingerprint) for known in known_fingerprints)
    return unexplained + not_failed, nearest


def _count_differences(one: Fingerprint, two: Fingerprint) -> int:
    return len({number for number, _ in one.items() ^ two.items()})
