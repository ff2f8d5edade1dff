"""How a class did on one exercise."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from statistics import median

from grader.classroom.marks import ClassMarks, Mark
from grader.points import total
from grader.results import Diagnosis, Result


@dataclass(frozen=True)
class Statistics:
    blank: Result
    out_of: Fraction
    marks: Sequence[Mark]
    """Those with a score that is sure, or that only waits for marks by hand."""
    everyone: Sequence[Mark]

    @property
    def handed_in(self) -> int:
        return sum(mark.has_work for mark in self.everyone)

    @cached_property
    def scores(self) -> list[Fraction]:
        return [mark.score or Fraction(0) for mark in self.marks]

    @property
    def mean(self) -> Fraction:
        return total(self.scores) / max(len(self.marks), 1)

    @property
    def median(self) -> Fraction:
        return median(self.scores or [Fraction(0)])

    @property
    def full_marks(self) -> int:
        return sum(score >= self.out_of for score in self.scores)

    @property
    def distribution(self) -> list[int]:
        """How many reach each tenth of the points and not the next. The last is full marks."""
        tenths = [min(int(score * 10 / self.out_of), 10) for score in self.scores]
        return [tenths.count(tenth) for tenth in range(11)]

    @property
    def ran(self) -> list[Result]:
        return [mark.result for mark in self._checked]

    @property
    def _checked(self) -> list[Mark]:
        return [m for m in self.marks if m.result.status == "graded" and not m.is_frozen]

    @property
    def passes(self) -> list[tuple[str, int]]:
        """Each check's name, and how many of the programs that ran passed it."""
        ran = self.ran
        return [
            (check.name, sum(result.checks[number].outcome == "passed" for result in ran))
            for number, check in enumerate(self.blank.checks)
        ]

    @property
    def mistakes(self) -> list[tuple[Diagnosis, list[Mark]]]:
        """The commonest first, with those who made them."""
        found: dict[Diagnosis, list[Mark]] = {}
        for mark in self._checked:
            for diagnosis in mark.result.diagnoses:
                found.setdefault(diagnosis, []).append(mark)
        return sorted(found.items(), key=lambda pair: (-len(pair[1]), pair[0].mistake))

    @property
    def groups(self) -> list[list[Mark]]:
        """The programs that go wrong alike, the largest group first."""
        found: dict[str, list[Mark]] = {}
        for mark in (each for each in self.everyone if each.group):
            found.setdefault(mark.group, []).append(mark)
        return sorted(found.values(), key=lambda marks: (-len(marks), marks[0].group))


def by_exercise(outcome: ClassMarks) -> list[Statistics]:
    found = []
    for id, blank in outcome.blanks.items():
        own = [mark for mark in outcome.marks if mark.exercise == id]
        found.append(Statistics(blank, outcome.max_score(id), list(filter(_counts, own)), own))
    return found


def _counts(mark: Mark) -> bool:
    is_sure = not mark.held or mark.held.kind == "to-be-marked"
    return mark.score is not None and is_sure and not mark.is_missing
