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
    attempt: str = ""
    """Which of the student's earlier attempts this is, such as its time. Empty for the latest."""
    earlier_class: str = ""
    """The name of the download that the code is from, if that is an earlier class's."""

    @property
    def origin(self) -> str:
        """Return which attempt or class the code is from, or "" if it is the student's latest."""
        attempt = f"an earlier attempt, {self.attempt}" if self.attempt else ""
        return ", ".join(filter(None, (self.earlier_class, attempt)))

    @property
    def label(self) -> str:
        """Return the author's name and id, and `origin` if there is one, for the teacher."""
        who = self.id if self.name in ("", self.id) else f"{self.name} ({self.id})"
        return f"{who} [{self.origin}]" if self.origin else who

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

    Code that is in `starters` is ignored. `students` may have several attempts of one student, and
    work of earlier classes. Two students are paired once, by their most similar attempts, and only
    if one of them is in this class. Each is also paired with the most similar of the `references`.
    """
    current = [each for each in students if not each.earlier_class]
    older = [each for each in students if each.earlier_class]
    authors = [*current, *older, *(Author(REFERENCE, "", each) for each in references)]
    programs = [features.extract(each.compared) for each in authors]
    # One student's attempts would make their own code look common, so each student counts once.
    by_student: dict[tuple[str, str], list[features.Features]] = {}
    for author, program in zip(authors[: len(students)], programs, strict=False):
        by_student.setdefault((author.earlier_class, author.id), []).append(program)
    counted = [features.union(own) for own in by_student.values()]
    scorer = Scorer(programs, features.extract(starters), counted, len(current))
    nearest: dict[tuple[object, ...], Pair] = {}
    for one, other, similarity, is_flagged in scorer.scores(with_all):
        a, b = authors[one], authors[other]
        is_same_team = a.team is not None and a.team == b.team
        if other < len(current) and (a.id == b.id or is_same_team):
            continue
        in_common = scorer.rare_in_both(one, other)[:_MAX_IN_COMMON] if is_flagged else ()
        pair = Pair(a, b, exercise, similarity, is_flagged, starters, in_common)
        key = a.id, b.id, b.earlier_class, other >= len(students)
        if key not in nearest or _preference(pair) > _preference(nearest[key]):
            nearest[key] = pair
    yield from nearest.values()


def _preference(pair: Pair) -> tuple[bool, bool, float]:
    """Return a sort key for the pairs of two students' attempts. The highest is the one to show.

    If their latest attempts are flagged, those are shown, since they are what gets the marks.
    """
    return (
        pair.is_flagged,
        pair.is_flagged and not (pair.a.attempt or pair.b.attempt),
        pair.similarity,
    )
