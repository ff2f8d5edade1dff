"""The data that a search produces: patches, and a record of how far the search has got."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grader.feedback.suspects.editable_file import Replacement
from grader.feedback.suspects.questions import EditTopic
from grader.feedback.suspects.variants import ChangedChunks, ProgramVariant


class AppliedEdit(NamedTuple):
    """One edit of a patch, together with any edits that are linked to it."""

    file: str
    line: int
    topic: EditTopic
    replacements: tuple[Replacement, ...]
    """The changes. Their offsets refer to the text after the patch's earlier edits."""
    place_count: int
    """How many separate places in the program are changed."""
    cost: float

    @property
    def location(self) -> tuple[str, int]:
        return self.file, self.line


class Patch(NamedTuple):
    """A series of edits, and the variant of the program that they produce."""

    variant: ProgramVariant
    edits: tuple[AppliedEdit, ...]
    fixed_count: int = 0
    """For a partial patch: how many of the failing test cases it was seen to fix."""
    unfixed_count: int = 0
    """For a partial patch: how many test cases it was seen to fail still."""


@dataclass
class SearchState:
    """The progress of a search. If grading rejects a patch, a new judge resumes from this state."""

    work: int = 0
    """The work done so far, in steps."""
    seconds: float = 0.0
    """The time that the search has used so far."""
    graded: set[ChangedChunks] = field(default_factory=set)
    """The variants that have been handed over for grading, and must not be proposed again."""
    rejected: set[tuple[ChangedChunks, bool]] = field(default_factory=set)
    """The variants that have failed a test case, each with its `Baseline.is_side_branch`."""
    rejecting_checks: set[int] = field(default_factory=set)
    """The numbers of the checks that an earlier patch failed when it was graded."""
    patch: Patch | None = None
    """The best patch of the latest round of the search. It has not been graded yet."""
    partial_patches: list[Patch] = field(default_factory=list)
    """The patches of one edit that fix some test cases and break none."""
