"""What a teacher has added to one mark by hand: points for criteria, further points, comments."""

from dataclasses import dataclass
from fractions import Fraction

from grader.points import total


@dataclass(frozen=True)
class Remark:
    points: Fraction | None
    comment: str
    """For the student."""


@dataclass(frozen=True)
class EarlierPoints:
    """Points for a criterion that were given to a group or a mistake before this work came."""

    source: str
    """Whom they were given to, in words."""
    points: Fraction
    comment: str


@dataclass(frozen=True)
class Criterion:
    name: str
    out_of: Fraction
    points: Fraction | None = None
    comments: tuple[str, ...] = ()
    earlier: tuple[EarlierPoints, ...] = ()
    """They do not count. The review offers them to the teacher."""


@dataclass(frozen=True)
class ByHand:
    criteria: tuple[Criterion, ...] = ()
    remarks: tuple[Remark, ...] = ()
    has_extra_credit: bool = False
    has_own_points: bool = False
    """Whether a row for this very student gives points."""

    @property
    def out_of(self) -> Fraction:
        return total(each.out_of for each in self.criteria)

    @property
    def points(self) -> Fraction:
        given = (*(e.points for e in self.criteria), *(e.points for e in self.remarks))
        return total(filter(None, given))

    @property
    def unmarked(self) -> list[str]:
        return [each.name for each in self.criteria if each.points is None]

    @property
    def comments(self) -> list[str]:
        named = (f"{each.name}: {text}" for each in self.criteria for text in each.comments)
        return [*named, *(each.comment for each in self.remarks if each.comment)]

    def added_to(self, score: Fraction, out_of: Fraction) -> Fraction:
        """`score` of `out_of` is what the checks gave. The sum is brought into its range."""
        if not (self.criteria or self.remarks):
            return score
        score = max(score + self.points, Fraction(0))
        return score if self.has_extra_credit else min(score, out_of + self.out_of)
