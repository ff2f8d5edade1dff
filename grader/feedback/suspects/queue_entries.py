"""The edits that wait in the queue of `search.py`, and those that have been taken from it."""

from typing import NamedTuple

from grader.feedback.suspects.evaluation import Baseline
from grader.feedback.suspects.localisation import CandidateEdit
from grader.feedback.suspects.patches import AppliedEdit, Patch, VariantKey
from grader.feedback.suspects.variants import ProgramVariant


class QueuedEdit(NamedTuple):
    """An edit that is waiting to be tried, with the program (`baseline`) to make it in."""

    baseline: Baseline
    candidate: CandidateEdit
    limit_factor: int = 1
    """The factor by which the baseline's step limit is multiplied for this try."""
    was_postponed: bool = False

    @property
    def location(self) -> tuple[str, int]:
        return self.candidate.file, self.candidate.edits[0].line

    @property
    def step_limit(self) -> int:
        return self.baseline.step_limit * self.limit_factor


class BatchEntry(NamedTuple):
    """An edit that has been taken from the queue, to be run together with others."""

    cost: float
    queued: QueuedEdit
    variant: ProgramVariant
    """The baseline's program, with the edit made."""

    @property
    def key(self) -> VariantKey:
        return self.variant.key, self.queued.baseline.is_side_branch

    @property
    def patch(self) -> Patch:
        baseline, candidate, *_ = self.queued
        return Patch(self.variant, (*baseline.patch.edits, _as_applied(candidate)))


def _as_applied(candidate: CandidateEdit) -> AppliedEdit:
    """Convert an edit to an `AppliedEdit`, which has its text changes but no syntax tree nodes."""
    first, edits = candidate.edits[0], candidate.edits
    place_count = max(len({edit.line for edit in edits}), first.place_count)
    return AppliedEdit(
        candidate.file,
        first.line,
        first.topic,
        candidate.replacements,
        place_count,
        candidate.cost,
        candidate.code.line_start(first.line),
        type(first.node).__name__,
        candidate.code.span(first.node),
    )
