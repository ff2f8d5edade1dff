"""Compares a class's programs with one another, and with the course's own solutions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.classroom.similarity import features
from grader.classroom.similarity.scoring import Scorer
from grader.course.languages.source import Source

REFERENCE = "reference"
"""The author id under which the course's own solutions are compared."""
_MAX_CHARACTERS = 200_000
"""How much of one student's code is compared. The shortest files are taken first."""
_MAX_IN_COMMON = 12


@dataclass(frozen=True)
class Author:
    """A student and their code, or one of the course's own solutions."""

    id: str
    name: str
    sources: Sequence[Source]
    team: object = None
    """A value that is equal for the members of one team. They are not paired with each other."""

    @cached_property
    def compared(self) -> list[Source]:
        """The files to compare, in their original order, cut to `_MAX_CHARACTERS` in total."""
        space_left = _MAX_CHARACTERS
        kept = {}
        for each in sorted(self.sources, key=lambda source: len(source.text)):
            kept[each] = Source(each.name, each.text[:space_left])
            space_left = max(space_left - len(each.text), 0)
        return [kept[each] for each in self.sources if kept[each].text]


@dataclass(frozen=True)
class Pair:
    """The result of comparing two programs."""

    a: Author
    b: Author
    exercise: str
    similarity: float
    """A number from 0, for nothing in common, to nearly 1, for the same program."""
    is_flagged: bool
    """Whether the programs are similar enough, in rare enough ways, for a teacher to look."""
    starters: Sequence[Source] = ()
    in_common: Sequence[str] = ()
    """Names, strings and words of comments that both programs have, and few other programs do."""

    @property
    def rank(self) -> tuple[bool, float]:
        """A sort key that is higher for a more suspicious pair."""
        return self.is_flagged, self.similarity


def compare(
    exercise: str,
    students: Sequence[Author],
    starters: Sequence[Source],
    references: Sequence[Sequence[Source]],
    with_all: bool = False,
) -> Iterator[Pair]:
    """Compare the students' programs, and yield the likely copies, or every pair if `with_all`.

    Code that is in `starters` is ignored. Each student is also paired with the most similar of the
    `references`.
    """
    authors = [*students, *(Author(REFERENCE, "", each) for each in references)]
    scorer = Scorer(
        [features.extract(each.compared) for each in authors],
        features.extract(starters),
        len(students),
    )
    nearest_reference: dict[int, Pair] = {}
    for one, other, similarity, is_flagged in scorer.scores(with_all):
        a, b = authors[one], authors[other]
        if a.team is not None and a.team == b.team:
            continue
        in_common = scorer.rare_in_both(one, other)[:_MAX_IN_COMMON] if is_flagged else ()
        pair = Pair(a, b, exercise, similarity, is_flagged, starters, in_common)
        if other < len(students):
            yield pair
        else:
            nearest_reference[one] = max(
                nearest_reference.get(one, pair), pair, key=lambda each: each.rank
            )
    yield from nearest_reference.values()
