"""The data types for what a teacher adds to a mark by hand: points and comments."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from grader.points import total


@dataclass(frozen=True)
class CodePlace:
    """The line of a student's code that a comment is about."""

    file: str
    """The file as the teacher named it, or an empty string for the file that was graded."""
    line: int
    """The line's number. In a notebook, the code cells are counted together."""
    is_outdated: bool = False
    """Whether the comment was written on an earlier attempt, which may have had other lines."""

    def __str__(self) -> str:
        text = f"{self.file}, line {self.line}" if self.file else f"line {self.line}"
        return f"{text} of an earlier attempt" if self.is_outdated else text


@dataclass(frozen=True)
class Remark:
    """A teacher's comment on a mark, or points that they add or take away, or both."""

    points: Fraction | None
    comment: str
    """The text that the student sees in their report."""
    places: tuple[CodePlace, ...] = ()
    """The lines at which the comment is shown. Empty if it is about the work as a whole."""
    item: str = ""
    """The name of the rubric's item, if the remark is one."""

    @property
    def comment_with_places(self) -> str:
        if not self.places:
            return self.comment
        return f"{self.comment} ({'; '.join(map(str, self.places))})".strip()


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
    item: str = ""
    """The name of the rubric's item, if the points are an item's."""


@dataclass(frozen=True)
class Criterion:
    """Something that the teacher marks by hand, such as style, and one student's points for it."""

    name: str
    out_of: Fraction
    points: Fraction | None = None
    """The points, including those of any items, or None if the criterion is still to be marked."""
    remarks: tuple[Remark, ...] = ()
    """The comments on the criterion, and the rubric's items for it."""
    start: Fraction | None = None
    """The points to which the items were added, or None if the criterion has no items."""
    earlier: tuple[EarlierPoints, ...] = ()
    """Points that were given to earlier work. They do not count, but the review offers them."""


@dataclass(frozen=True)
class ByHand:
    """All the points and comments that the teacher has given to one mark."""

    criteria: tuple[Criterion, ...] = ()
    remarks: tuple[Remark, ...] = ()
    """The remarks that are for no criterion. Their points are added to the score."""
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
        return [
            f"{name}: {remark.comment_with_places}" if name else remark.comment_with_places
            for name, remark in self.all_remarks
            if remark.comment
        ]

    @property
    def all_remarks(self) -> list[tuple[str, Remark]]:
        """Return every remark, after the name of its criterion, or "" if it has none."""
        named = ((each.name, remark) for each in self.criteria for remark in each.remarks)
        return [*named, *(("", remark) for remark in self.remarks)]

    def added_to(self, score: Fraction, out_of: Fraction) -> Fraction:
        """Return the checks' `score` plus the points that the teacher gave by hand.

        The sum is at least 0. Unless extra credit is allowed, it is at most `out_of`, which is the
        checks' maximum, plus the maximum of each criterion that is marked by hand.
        """
        if not (self.criteria or self.remarks):
            return score
        score = max(score + self.points, Fraction(0))
        return score if self.has_extra_credit else min(score, out_of + self.out_of)


@dataclass(frozen=True)
class ItemUse:
    """One item of the rubric, and how often each marker gave it."""

    cells: Mapping[str, str]
    """The item's row of rubric.csv."""
    name: str
    criterion: str
    points: Fraction | None
    comment: str
    counts: Mapping[str, int]
    """How many marks have the item, by the name of the marker who gave it, or "" if unknown."""


@dataclass(frozen=True)
class MarkerProgress:
    """How far one marker is with the work that `grade split` gave them."""

    name: str
    given: int
    """How many marks the marker was given."""
    done: int
    """How many of those have been marked."""
    mean: Fraction | None
    """The mean of the points by hand on those, or None if there are none."""
    merged: str
    """When a pack of theirs was last merged, or an empty string if none was."""
