"""Chooses a marker for each student, so that the shares are even and nothing alike is divided."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from grader.classroom.marks import Mark


def share_out(
    marks: Sequence[Mark], markers: Sequence[str], others: Sequence[tuple[Mark, str]]
) -> dict[str, list[Mark]]:
    """Return the marks that each marker gets.

    A student's marks go to one marker, and so do those of a team or a group. `others` has the
    marks that were given out before, each with its marker. New work that belongs with one of those
    goes to the same marker, if they are among `markers`.
    """
    earlier = {tie: marker for mark, marker in others for tie in _ties(mark) if marker in markers}
    loads = Counter(marker for _, marker in others)
    shares: dict[str, list[Mark]] = {marker: [] for marker in markers}
    bundles = [(bundle, _earlier_marker(bundle, earlier)) for bundle in _bundles(marks)]
    # Those that have a marker come first, and then the largest, which leaves the shares most even.
    for bundle, marker in sorted(bundles, key=lambda each: (not each[1], -len(each[0]))):
        marker = marker or min(markers, key=loads.__getitem__)
        shares[marker] += bundle
        loads[marker] += len(bundle)
    return shares


def _ties(mark: Mark) -> list[Hashable]:
    """Return the values that a mark has in common with others that must have the same marker."""
    ties: list[Hashable] = [("student", mark.student.id), ("sender", mark.work_id[0])]
    return [*ties, ("group", mark.group)] if mark.group else ties


def _bundles(marks: Sequence[Mark]) -> Iterable[list[Mark]]:
    """Return the smallest sets of marks that can be given out without dividing anything."""
    parents: dict[Hashable, Hashable] = {}

    def root(tie: Hashable) -> Hashable:
        while (parent := parents.setdefault(tie, tie)) != tie:
            parents[tie] = parents[parent]
            tie = parents[tie]
        return tie

    for first, *rest in map(_ties, marks):
        for tie in rest:
            parents[root(tie)] = root(first)
    bundles: dict[Hashable, list[Mark]] = {}
    for mark in marks:
        bundles.setdefault(root(_ties(mark)[0]), []).append(mark)
    return bundles.values()


def _earlier_marker(bundle: Sequence[Mark], earlier: Mapping[Hashable, str]) -> str:
    """Return the marker who has most of what belongs with these marks, or "" if there is none."""
    votes = Counter(earlier[tie] for mark in bundle for tie in _ties(mark) if tie in earlier)
    return max(votes, key=votes.__getitem__, default="")
