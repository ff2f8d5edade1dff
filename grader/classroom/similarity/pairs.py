"""Compares a class's programs with one another, and with the course's own solutions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.classroom.similarity import features
from grader.classroom.similarity.scoring import Scorer
from grader.course.languages.source import Source

REFERENCE = "reference"
_MOST_CHARACTERS = 200_000
"""How much of one student's code is compared. The shortest files are taken first."""
_MOST_IN_COMMON = 12


@dataclass(frozen=True)
class Author:
    id: str
    name: str
    sources: Sequence[Source]
    team: object = None
    """Those who have handed in one piece of work together have the same."""

    @cached_property
    def compared(self) -> list[Source]:
        room, kept = _MOST_CHARACTERS, {}
        for each in sorted(self.sources, key=lambda source: len(source.text)):
            kept[each], room = Source(each.name, each.text[:room]), max(room - len(each.text), 0)
        return [kept[each] for each in self.sources if kept[each].text]


@dataclass(frozen=True)
class Pair:
    a: Author
    b: Author
    exercise: str
    similarity: float
    is_flagged: bool
    starters: Sequence[Source] = ()
    in_common: Sequence[str] = ()
    """The names, texts and comments that both have, and few others."""

    @property
    def rank(self) -> tuple[bool, float]:
        return self.is_flagged, self.similarity


def compare(
    exercise: str,
    students: Sequence[Author],
    starters: Sequence[Source],
    references: Sequence[Sequence[Source]],
    with_all: bool = False,
) -> Iterator[Pair]:
    """The flagged pairs, or all. Of several references, each student is paired with the nearest."""
    authors = [*students, *(Author(REFERENCE, "", each) for each in references)]
    scorer = Scorer(
        [features.of(each.compared) for each in authors], features.of(starters), len(students)
    )
    nearest: dict[int, Pair] = {}
    for one, other, similarity, is_flagged in scorer.scores(with_all):
        a, b = authors[one], authors[other]
        if a.team is not None and a.team == b.team:
            continue
        in_common = scorer.rare_in_both(one, other)[:_MOST_IN_COMMON] if is_flagged else ()
        pair = Pair(a, b, exercise, similarity, is_flagged, starters, in_common)
        if other < len(students):
            yield pair
        else:
            nearest[one] = max(nearest.get(one, pair), pair, key=lambda each: each.rank)
    yield from nearest.values()
