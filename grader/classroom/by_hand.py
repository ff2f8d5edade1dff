"""The data types for what a teacher adds to a mark by hand: points and comments."""

from dataclasses import dataclass
from fractions import Fraction

from grader.points import total


@dataclass(frozen=True)
class Remark:
    """A teacher's comment on a mark, or points that they add to its score, or both.

    A remark is about the work as a whole, and not about a criterion such as style.
    """

    points: Fraction | None
    comment: str
    """The text that the student sees in their report."""


@dataclass(frozen=True)
class EarlierPoints:
    """Points that the teacher gave to earlier work, which the review suggests for the current work.

    They are for a criterion that is marked by hand, such as style. The teacher gave them to all
    programs with the same failure or mistake, before the current work was handed in.
    """

    source: str
    """A phrase for the teacher that says which work got the points."""
    points: Fraction
    comment: str


@dataclass(frozen=True)
class Criterion:
    """Something that the teacher marks by hand, such as style, and one student's points for it."""

    name: str
    out_of: Fraction
    points: Fraction | None = None
    """The points that the teacher gave, or None if the criterion is still to be marked."""
    comments: tuple[str, ...] = ()
    earlier: tuple[EarlierPoints, ...] = ()
    """Points that were given to earlier work. They do not count, but the review offers them."""


@dataclass(frozen=True)
class ByHand:
    """All the points and comments that the teacher has given to one mark."""

    criteria: tuple[Criterion, ...] = ()
    remarks: tuple[Remark, ...] = ()
    has_extra_credit: bool = False
    """Whether these points may lift the score above its maximum."""
    has_own_points: bool = False
    """Whether any points were given to this student or their team in particular.

    Points for all programs with the same failure or mistake do not count.
    """

    @property
    def out_of(self) -> Fraction:
        return total(each.out_of for each in self.criteria)

    @property
    def points(self) -> Fraction:
        """Return the sum of all points given by hand, for criteria such as style and in remarks."""
        for_criteria = [each.points for each in self.criteria if each.points]
        for_remarks = [each.points for each in self.remarks if each.points]
        return total([*for_criteria, *for_remarks])

    @property
    def unmarked(self) -> list[str]:
        """Return the names of the criteria, such as style, that the teacher has yet to mark."""
        return [each.name for each in self.criteria if each.points is None]

    @property
    def comments(self) -> list[str]:
        named = (f"{each.name}: {text}" for each in self.criteria for text in each.comments)
        return [*named, *(each.comment for each in self.remarks if each.comment)]

    def added_to(self, score: Fraction, out_of: Fraction) -> Fraction:
        """Return the checks' `score` plus the points that the teacher gave by hand.

        The sum is at least 0. Unless extra credit is allowed, it is at most `out_of`, which is the
        checks' maximum, plus the maximum of each criterion that is marked by hand.
        """
        if not (self.criteria or self.remarks):
            return score
        score = max(score + self.points, Fraction(0))
        return score if self.has_extra_credit else min(score, out_of + self.out_of)
