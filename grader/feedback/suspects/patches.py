"""The data of the search for the suspect line: proposed fixes (patches), and its progress."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grader.feedback.suspects.editable_file import Replacement
from grader.feedback.suspects.localisation import FaultEvidence
from grader.feedback.suspects.topics import EditTopic
from grader.feedback.suspects.variants import ProgramVariant

VariantKey = tuple[int, bool]
"""A variant's `key`, and whether it was tried on a side branch (`Baseline.is_side_branch`)."""


class AppliedEdit(NamedTuple):
    """One edit in a proposed fix, including any edits that fix the same bug in other places."""

    file: str
    line: int
    topic: EditTopic
    replacements: tuple[Replacement, ...]
    """The changes. Their offsets refer to the text after the patch's earlier edits."""
    place_count: int
    """How many separate places in the program are changed."""
    cost: float
    line_start: int
    """The offset at which `line` starts."""
    node_type: str
    node_span: tuple[int, int]
    """The class and the offsets of the syntax tree node that the student is asked about."""

    @property
    def location(self) -> tuple[str, int]:
        return self.file, self.line


class Patch(NamedTuple):
    """A proposed fix: a series of edits to a student's program, and the program that results."""

    variant: ProgramVariant
    edits: tuple[AppliedEdit, ...]
    fixed_count: int = 0
    """If the edits fix only some of the failing test cases: how many they were seen to fix."""
    unfixed_count: int = 0
    """If the edits fix only some of the failing test cases: how many were seen to fail still."""
    fixes_a_function: bool = False
    """Whether one of the task's functions, which failed before, now passes all its test cases."""

    @property
    def place_count(self) -> int:
        """How many separate places in the program are changed."""
        return sum(edit.place_count for edit in self.edits)


@dataclass
class SearchState:
    """The progress of a search for edits that fix a student's program.

    If a proposed fix fails when it is graded, a new judge resumes the search from this state.
    """

    work: int = 0
    """The search's effort so far, counted in executed lines of the student's code."""
    seconds: float = 0.0
    """The time that the search has used so far."""
    rejected: set[VariantKey] = field(default_factory=set)
    """The variants that have failed a test case, or have been graded."""
    rejecting_checks: set[int] = field(default_factory=set)
    """The numbers of the checks that an earlier patch failed when it was graded."""
    has_timed_out: bool = False
    """Whether an earlier patch timed out when it was graded. Slow runs are then not trusted."""
    patch: Patch | None = None
    """The best patch of the latest round of the search. It has not been graded yet."""
    partial_patches: list[Patch] = field(default_factory=list)
    """The patches of one edit that fix some test cases and break none."""
    helpful_lines: set[tuple[str, int]] = field(default_factory=set)
    """The lines where an edit fixed a test case, and was not seen to do more harm than good."""
    original_runs: FaultEvidence = field(default_factory=FaultEvidence)
    """Which lines the student's own program executed on the test cases."""

    def reject(self, variant: ProgramVariant) -> None:
        """Make sure that a variant is never tried again, on any test case."""
        self.rejected |= {(variant.key, False), (variant.key, True)}
