"""Scores every pair of programs in a class. What many of them share counts for little."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from grader.classroom.similarity.features import Features

_ALIKE, _ENOUGH = 0.75, 20
"""A pair is flagged from this similarity, if what it shares is worth so many unique features."""
_UNIT = 64
"""The weight of a feature that no third program has."""
_LEAST_WEIGHT, _SURFACE_WEIGHT = 0.2, 0.3
_SMALLEST_CLASS, _LARGE_CLASS = 10, 150
_SMALLER = 0.8
"""How far a pair's size is its smaller program's, so that padding a copy does little."""
_DOUBT = 6
"""Every pair's size is raised by this many features, so that tiny programs score low."""


class Score(NamedTuple):
    one: int
    other: int
    similarity: float
    is_flagged: bool


class Weights:
    """How much each feature of one kind says about two programs that share it."""

    def __init__(
        self, programs: Sequence[Collection[Hashable]], given: Collection[Hashable]
    ) -> None:
        self._counts = Counter(feature for each in programs for feature in each)
        self._given, self._size = given, max(len(programs), _SMALLEST_CLASS)
        self._rarities = [self._rarity(count) for count in range(len(programs) + 1)]
        self._weights = [round(_UNIT * max(each, _LEAST_WEIGHT)) for each in self._rarities]

    def _rarity(self, count: int) -> float:
        return math.log(self._size / max(count - 1, 1)) / math.log(self._size)

    def of(self, feature: Hashable) -> int:
        return 0 if feature in self._given else self._weights[self._counts[feature]]

    def evidence(self, features: Iterable[Hashable]) -> float:
        """What is common counts for next to nothing here, and a small class shows less."""
        own = (self._counts[each] for each in features if each not in self._given)
        sureness = min(math.log(self._size, _LARGE_CLASS), 1)
        return sureness * sum(self._rarities[count] ** 2 for count in own)


class _Overlaps:
    """Adds up the weight that one program shares with each of the others, all at once.

    A common feature is one long integer, with 32 bits for each program. One addition of those does
    the work of a loop over the class.
    """

    def __init__(self, programs: Sequence[Collection[Hashable]], weights: Weights) -> None:
        self._programs, self._weights = programs, weights
        self.totals = [sum(map(weights.of, each)) for each in programs]
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for number, features in enumerate(programs):
            for feature in features:
                holders[feature].append(number)
        self._rare, self._common = dict[Hashable, list[int]](), dict[Hashable, int]()
        for feature, numbers in holders.items():
            if not (weight := weights.of(feature)) or len(numbers) < 2:
                continue
            if len(numbers) * 40 < len(programs):
                self._rare[feature] = numbers
                continue
            lanes = array("I", bytes(4 * len(programs)))
            for number in numbers:
                lanes[number] = weight
            self._common[feature] = int.from_bytes(lanes.tobytes(), "little")

    def of(self, number: int) -> Sequence[int]:
        features = self._programs[number]
        total = sum(self._common[each] for each in features if each in self._common)
        shared = array("I", total.to_bytes(4 * len(self._programs), "little"))
        for feature in (each for each in features if each in self._rare):
            weight = self._weights.of(feature)
            for other in self._rare[feature]:
                shared[other] += weight
        return shared


class Scorer:
    def __init__(self, programs: Sequence[Features], given: Features, students: int) -> None:
        """The first programs are the students', and any others references. `given` is what the
        starter has, which counts for nothing.
        """
        self._programs, self._students = programs, students
        structures = [each.structure for each in programs]
        self._of_structure = Weights(structures[:students], given.structure)
        self._of_surface = Weights([each.surface for each in programs[:students]], given.surface)
        self._of_wholes = Weights([each.functions for each in programs[:students]], given.functions)
        self._overlaps = _Overlaps(structures, self._of_structure)

    def rare_in_both(self, one: int, other: int) -> list[str]:
        shared = self._programs[one].surface & self._programs[other].surface
        rare = (
            each for each in shared if self._of_surface.of(each) >= 0.8 * _UNIT and len(each) > 2
        )
        return sorted(rare, key=lambda each: (-len(each), each))

    def scores(self, with_all: bool) -> Iterator[Score]:
        """Those of the flagged pairs, or of all."""
        sizes, numbers = self._overlaps.totals, range(len(self._programs))
        with_evidence = [n for n in numbers if with_all or self._evidence(n, n) >= _ENOUGH]
        for place, one in enumerate(each for each in with_evidence if each < self._students):
            shared = self._overlaps.of(one)
            # Even with all that the surface can add, a flagged pair shares over half its size.
            needed = 0 if with_all else (1 - _SMALLER) * sizes[one] / 2
            for other in [n for n in with_evidence[place + 1 :] if shared[n] >= needed]:
                small, large = sorted((sizes[one], sizes[other]))
                size = _SMALLER * small + (1 - _SMALLER) * large + _DOUBT * _UNIT
                if with_all or shared[other] >= size / 2:
                    score = self._score(one, other, shared[other], size)
                    yield from [score] * (with_all or score.is_flagged)

    def _score(self, one: int, other: int, shared: int, size: float) -> Score:
        surface = self._programs[one].surface & self._programs[other].surface
        bonus = min(_SURFACE_WEIGHT * sum(map(self._of_surface.of, surface)), shared / 2)
        similarity = (shared + bonus) / (size + bonus)
        is_flagged = similarity >= _ALIKE and self._evidence(one, other) >= _ENOUGH
        return Score(one, other, similarity, is_flagged)

    def _evidence(self, one: int, other: int) -> float:
        kinds = self._of_structure, self._of_surface, self._of_wholes
        both = zip(kinds, self._programs[one], self._programs[other], strict=True)
        return sum(weights.evidence(a & b) for weights, a, b in both)
