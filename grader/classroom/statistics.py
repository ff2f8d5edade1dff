"""Statistics on how a class did in each exercise, for class.html and `grade batch`'s summary."""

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
    """A class's scores, pass rates, mistakes and groups of similar failures for one exercise."""

    blank: Result
    out_of: Fraction
    marks: Sequence[Mark]
    """The marks that count here: those with a score that is certain, or only lacks points by hand.
    """
    everyone: Sequence[Mark]
    """All marks for the exercise, including those that are missing or held back."""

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
        """Return 11 counts of scores: one for each tenth of the maximum, and one for full marks."""
        tenths = [min(int(score * 10 / self.out_of), 10) for score in self.scores]
        return [tenths.count(tenth) for tenth in range(11)]

    @property
    def ran(self) -> list[Result]:
        """Return the results of the programs that ran, and whose checks are known."""
        return [mark.result for mark in self._checked]

    @property
    def _checked(self) -> list[Mark]:
        return [m for m in self.marks if m.result.status == "graded" and not m.is_frozen]

    @property
    def passes(self) -> list[tuple[str, int]]:
        """Return each check's name, with the number of programs that passed it."""
        ran = self.ran
        return [
            (check.name, sum(result.checks[number].outcome == "passed" for result in ran))
            for number, check in enumerate(self.blank.checks)
        ]

    @property
    def mistakes(self) -> list[tuple[Diagnosis, list[Mark]]]:
        """Return each mistake with the marks that have it, the most common mistake first."""
        found: dict[Diagnosis, list[Mark]] = {}
        for mark in self._checked:
            for diagnosis in mark.result.diagnoses:
                found.setdefault(diagnosis, []).append(mark)
        return sorted(found.items(), key=lambda pair: (-len(pair[1]), pair[0].mistake))

    @property
    def groups(self) -> list[list[Mark]]:
        """Return the marks of each group of programs that fail alike, the largest group first."""
        found: dict[str, list[Mark]] = {}
        for mark in self.everyone:
            if mark.group:
                found.setdefault(mark.group, []).append(mark)
        return sorted(found.values(), key=lambda marks: (-len(marks), marks[0].group))


def statistics_by_exercise(outcome: ClassMarks) -> list[Statistics]:
    """Return the class's statistics for each exercise that was graded."""
    found = []
    for id, blank in outcome.blanks.items():
        own = [mark for mark in outcome.marks if mark.exercise == id]
        found.append(Statistics(blank, outcome.max_score(id), list(filter(_is_included, own)), own))
    return found


def _is_included(mark: Mark) -> bool:
    """Return whether a mark is included in the statistics of scores.

    It is if the student has work or points, and a score that is certain or only lacks points by
    hand.
    """
    is_sure = not mark.held or mark.held.kind == "to-be-marked"
    return mark.score is not None and is_sure and not mark.is_missing
