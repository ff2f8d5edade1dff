"""Finds the suspect line of a submission that has lost points. Start reading here.

A search proposes a patch (a few small edits that seem to fix the program), and the patched program
is then graded like any submission. Only that grading proves the patch. If it loses points, the
search resumes. If nothing is proven, the line comes from an edit that is a clear gain, or from what
the failing runs did (`evidence/`).
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from grader.course.submissions.model import Submission
from grader.feedback.suspects import describing, evidence, gains
from grader.feedback.suspects.evidence.model import Observation, Strength
from grader.feedback.suspects.patches import Patch, SearchState
from grader.feedback.suspects.preparation import search_for_patch
from grader.feedback.suspects.problem import RepairProblem
from grader.judge.steps import Steps
from grader.results import Certainty, Result, Suspect

SEARCH_FAILED_WARNING = (
    "The search for the suspect line was given up. This does not change the score."
)
"""The start of the warning that a result gets if the search itself fails."""

MAX_MISTAKES = 2

_MAX_GRADINGS = 6
_GRADINGS_PER_TIMEOUT = 3
"""A grading in which a check times out is slow, so it counts as this many."""
_MAX_MISLEADING_LINES = 2
"""If patches at this many lines fail in grading, a later patch would probably pass only by luck."""
_MAX_PLACES_IF_PROVEN = 2
_SLIPS = {
    "uncalled", "undefined", "unset", "brackets", "comma", "identity", "raise", "double-equals",
}  # fmt: skip


class SuspectFound(NamedTuple):
    """The outcome of the search for a suspect line."""

    suspect: Suspect | None
    with_bug_fixed: Submission | None = None
    """For a program with several bugs: a copy in which only the suspect line's bug is fixed."""
    with_other_bug_fixed: Submission | None = None
    max_mistakes: int = MAX_MISTAKES
    """How many named mistakes the program can have. That is one if one edit mends it, and none if
    its only bug is a slip in writing Python."""


class _Search(NamedTuple):
    """How a search for a patch ended."""

    state: SearchState
    fix: Patch | None = None
    """A patch that passes every check that a small edit can fix, as far as that could be seen."""
    certainty: Certainty = "a-part"


def find_suspect(problem: RepairProblem, steps: Steps) -> SuspectFound:
    """Return the line of a submission that most likely has a bug, if there is evidence for one.

    Raise NoScore if the judge that searches exceeds its limits.
    """
    if not problem.may_have_a_line:
        return SuspectFound(None)
    search = _search(problem, steps) if problem.is_worth_searching else _Search(SearchState())
    if search.fix and search.certainty in ("proven", "several-places"):
        return _found_by_patch(problem, search.fix, search.certainty, steps)

    seen = evidence.observations(problem, search.state)
    patch = search.fix or gains.clear_gain(problem, search.state.partial_patches, steps)
    if patch:
        found = _found_by_patch(problem, patch, search.certainty, steps)
    elif telling := _most_telling(problem, seen):
        found = SuspectFound(describing.suspect_for_observation(problem, telling))
    else:
        return SuspectFound(None)
    assert found.suspect
    return found._replace(suspect=describing.with_other_places(problem, found.suspect, seen))


def _search(problem: RepairProblem, steps: Steps) -> _Search:
    """Search for small edits that fix a submission, and grade each proposal until one passes."""
    # If some check must fail whatever the patch, grading cannot stop at the first failure.
    must_fail = set(problem.unfixable_checks)
    if problem.result.pending is not None:  # A handout's last check only waits for the teacher.
        must_fail.discard(len(problem.result.checks) - 1)

    state = SearchState()
    gradings = 0
    misleading_lines: set[tuple[str, int]] = set()
    while gradings < _MAX_GRADINGS and len(misleading_lines) < _MAX_MISLEADING_LINES:
        state = steps.run_with_suite(partial(search_for_patch, problem, state, steps.sandbox))
        if (patch := state.patch) is None:
            break
        state.reject(patch.variant)
        gradings += 1
        result = gains.grade(problem, patch, steps, stop_at_failure=not must_fail)
        if result is None:
            continue
        failures = problem.fixable_failures(result)
        if result.is_done or (result.status == "graded" and not failures):
            return _Search(state, patch, _certainty(patch, result))

        state.rejecting_checks |= failures
        if gains.is_only_too_slow(problem, patch, result):
            return _Search(state, patch, "too-slow")
        misleading_lines.add(patch.edits[0].location)
        if gains.first_time_out(result) is not None:
            state.has_timed_out = True
            gradings += _GRADINGS_PER_TIMEOUT - 1
        if gains.is_hopelessly_slow(problem, result):  # Grading it in full would be a long wait.
            state.partial_patches = [p for p in state.partial_patches if p.variant != patch.variant]
        elif len(patch.edits) == 1:
            state.partial_patches.append(patch)
    return _Search(state)


def _certainty(patch: Patch, result: Result) -> Certainty:
    """Return how certain the suspect line is, given the edits and the edited program's result.

    The edited program must pass every check that a small edit could fix.
    """
    if not result.is_done:
        return "all-that-runs"
    return "proven" if patch.place_count <= _MAX_PLACES_IF_PROVEN else "several-places"


def _found_by_patch(
    problem: RepairProblem, patch: Patch, certainty: Certainty, steps: Steps
) -> SuspectFound:
    """Return the suspect line for a patch. Of several bugs, that is the one that costs most."""
    topics = {edit.topic for edit in patch.edits}
    if len(topics) == 1:  # It is one bug, perhaps in several places.
        suspect = describing.suspect_for_edit(problem, patch, patch.edits[0], certainty)
        if certainty in ("a-part", "too-slow"):
            copy = gains.submission_with(problem, patch.variant.texts)
            return SuspectFound(suspect, with_bug_fixed=copy)
        if topics <= _SLIPS:
            return SuspectFound(suspect, max_mistakes=0)
        return SuspectFound(suspect, max_mistakes=min(patch.place_count, MAX_MISTAKES))

    alone = gains.single_edits(problem, patch)
    gainful = gains.gainful(problem, alone, steps)
    suspect = describing.suspect_for_edit(problem, patch, (gainful or alone)[0].edits[0], certainty)
    copies = [gains.submission_with(problem, each.variant.texts) for each in gainful]
    with_bug_fixed, with_other_bug_fixed, *_ = [*copies, None, None]
    return SuspectFound(suspect, with_bug_fixed, with_other_bug_fixed)


def _most_telling(problem: RepairProblem, seen: Sequence[Observation]) -> Observation | None:
    """Return the observation to show, or None. A named mistake says more than a symptom does."""
    weakest = Strength.IS_UNWRITTEN if problem.result.diagnoses else Strength.IS_ODD
    return seen[0] if seen and seen[0].strength <= weakest else None
