"""Finds the suspect line of a submission that has lost points. Start reading here.

A search proposes a patch (a few small edits that seem to fix the program), and the patched program
is then graded like any submission. Only that grading proves the patch. If it loses points, the
search resumes.
"""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from grader.course.languages.source import Source
from grader.course.submissions.model import Submission, with_texts
from grader.errors import NoScore
from grader.feedback.suspects.editable_file import Replacement
from grader.feedback.suspects.patches import Patch, SearchState
from grader.feedback.suspects.preparation import search_for_patch
from grader.feedback.suspects.problem import RepairProblem
from grader.feedback.suspects.questions import QUESTIONS
from grader.judge import pipeline
from grader.judge.steps import Steps
from grader.results import Certainty, Result, Suspect

SEARCH_FAILED_WARNING = (
    "The search for the suspect line was given up. This does not change the score."
)
"""The start of the warning that a result gets if the search itself fails."""

_MAX_GRADINGS = 6
_GRADINGS_PER_TIMEOUT = 3
"""A grading in which a check times out is slow, so it counts as this many."""
_MAX_MISLEADING_LINES = 2
"""If patches at this many lines fail in grading, a later patch would probably pass only by luck."""
_MAX_PLACES_IF_PROVEN = 2

# A patch that fixes only some test cases is shown only within these limits.
_MIN_FIXED_BY_PARTIAL_PATCH = 3
_MAX_PARTIAL_PATCH_COST = 2.2

_CONTEXT_LINES = 2
_MAX_LINE_LENGTH = 200


class SuspectFound(NamedTuple):
    """The outcome of the search for a suspect line."""

    suspect: Suspect | None
    partly_fixed: tuple[Submission, ...] = ()
    """For a program with several bugs: copies of it that each have one bug fixed."""


def find_suspect(problem: RepairProblem, steps: Steps) -> SuspectFound:
    """Search for small edits that fix a submission, and return the suspect line, if one is found.

    Each proposed fix is graded, until one passes or the search gives up. Raise NoScore if the judge
    that searches exceeds its limits.
    """
    if not problem.is_worth_searching:
        return SuspectFound(None)
    state = SearchState()
    gradings = 0
    misleading_lines: set[tuple[str, int]] = set()
    while gradings < _MAX_GRADINGS:
        state = steps.run_with_suite(partial(search_for_patch, problem, state, steps.sandbox))
        if (patch := state.patch) is None:
            break
        state.graded.add(patch.variant.changes)
        gradings += 1
        if (result := _grade(problem, patch, steps)) is None:
            continue

        failures = problem.fixable_failures(result)
        if result.is_done or (result.status == "graded" and not failures):
            suspect = _suspect_for(problem, patch, _certainty(patch, result))
            has_two_bugs = len(patch.edits) == 2
            return SuspectFound(suspect, _partly_fixed(problem, patch) if has_two_bugs else ())

        state.rejecting_checks |= failures
        misleading_lines.add(patch.edits[0].location)
        if len(misleading_lines) >= _MAX_MISLEADING_LINES:
            return SuspectFound(None)
        if any(check.outcome == "timeout" for check in result.checks):
            gradings += _GRADINGS_PER_TIMEOUT - 1

    best = max(state.partial_patches, key=_partial_patch_rank, default=None)
    if best and _is_convincing(best, state.partial_patches):
        return SuspectFound(_suspect_for(problem, best, "a-part"), _partly_fixed(problem, best))
    return SuspectFound(None)


def _grade(problem: RepairProblem, patch: Patch, steps: Steps) -> Result | None:
    """Grade the student's program with the edits of `patch`. Return None if it gets no score."""
    submission = _submission_with(problem, patch.variant.texts)
    if submission is None:
        return None
    # If some check must fail whatever the patch, grading cannot stop at the first failure.
    must_fail = set(problem.unfixable_checks)
    if problem.result.pending is not None:  # A handout's last check only waits for the teacher.
        must_fail.discard(len(problem.result.checks) - 1)
    try:
        scored = pipeline.score(
            submission, steps, stop_at_failure=not must_fail, retry_slow_load=False
        )
    except NoScore:
        return None
    return scored.result


def _certainty(patch: Patch, result: Result) -> Certainty:
    """Return how certain the suspect line is, given the edits and the edited program's result.

    The edited program must pass every check that a small edit could fix.
    """
    if not result.is_done:
        return "all-that-runs"
    place_count = sum(edit.place_count for edit in patch.edits)
    return "proven" if place_count <= _MAX_PLACES_IF_PROVEN else "several-places"


def _partial_patch_rank(patch: Patch) -> float:
    """Return a rank for an edit that fixes only some of a program's failing test cases.

    It is higher if the edit fixes a larger share of them, and if it is a more common kind of fix.
    """
    return 4 * patch.fixed_count / (patch.fixed_count + patch.unfixed_count) - patch.edits[0].cost


def _is_convincing(patch: Patch, partial_patches: Sequence[Patch]) -> bool:
    """Return whether an edit that fixes only some test cases is good enough to show its line.

    It must be a likely fix (have a low cost), and fix at least three cases and at least as many as
    it leaves. It must also fix twice as many as any of `partial_patches` at another line, since
    edits fix some cases by luck.
    """
    edit = patch.edits[0]
    rivals = [each for each in partial_patches if each.edits[0].location != edit.location]
    best_rival = max((each.fixed_count for each in rivals), default=0)
    needed = max(_MIN_FIXED_BY_PARTIAL_PATCH, patch.unfixed_count, 2 * best_rival)
    return edit.cost <= _MAX_PARTIAL_PATCH_COST and patch.fixed_count >= needed


def _submission_with(problem: RepairProblem, texts: Mapping[str, str]) -> Submission | None:
    """Return the submission with these texts in its files, or None if it could not be run."""
    changed = {name: text for name, text in texts.items() if text != problem.sources[name].text}
    return with_texts(problem.submission, changed, problem.exercise.file)


def _partly_fixed(problem: RepairProblem, patch: Patch) -> tuple[Submission, ...]:
    """Return a copy of the submission for each edit in a proposed fix, with only that edit made.

    The fix, `patch`, has one or two edits. The second is skipped if it overlaps the first.
    """
    original, first = replace(patch.variant, changes=()), patch.edits[0]
    variants = [original.edited(first.file, first.replacements)]
    for second in patch.edits[1:]:
        earlier = first.replacements if first.file == second.file else ()
        moved = [_in_original_text(each, earlier) for each in second.replacements]
        if None not in moved:
            variants.insert(0, original.edited(second.file, tuple(filter(None, moved))))
    submissions = (_submission_with(problem, each.texts) for each in variants)
    return tuple(each for each in submissions if each)


def _in_original_text(
    replacement: Replacement, earlier: tuple[Replacement, ...]
) -> Replacement | None:
    """Convert a text replacement's offsets to what they were before the `earlier` replacements.

    A replacement is a start offset, an end offset and a new text. Return None if it overlaps one of
    the earlier ones.
    """
    start, end, text = replacement
    for earlier_start, earlier_end, earlier_text in sorted(earlier):
        if end <= earlier_start:
            break
        if start < earlier_start + len(earlier_text):
            return None
        growth = len(earlier_text) - (earlier_end - earlier_start)
        start, end = start - growth, end - growth
    return start, end, text


def _suspect_for(problem: RepairProblem, patch: Patch, certainty: Certainty) -> Suspect:
    """Return the suspect line for a series of edits that fix a program: the line of the first."""
    edit, texts = patch.edits[0], patch.variant.texts
    source = problem.sources[edit.file]
    cell_start = max((start for _, start in source.cells if start <= edit.line), default=1)
    next_cells = (start - 1 for _, start in source.cells if start > edit.line)
    first = max(edit.line - _CONTEXT_LINES, cell_start)
    last = min([edit.line + _CONTEXT_LINES, *next_cells])
    context = "\n".join(line[:_MAX_LINE_LENGTH] for line in source.lines[first - 1 : last])
    return Suspect(
        source.name,
        edit.line,
        source.place(edit.line),
        certainty,
        QUESTIONS[edit.topic],
        tuple(enumerate(context.rstrip().split("\n"), start=first)),
        fixed_source=texts[edit.file] if certainty == "proven" else "",
        diff="".join(_diff(problem.sources[name], text) for name, text in texts.items()),
        cell_start=cell_start,
    )


def _diff(source: Source, edited_text: str) -> str:
    lines = difflib.unified_diff(
        source.lines, edited_text.split("\n"), source.name, "edited", n=1, lineterm=""
    )
    return "".join(f"{line}\n" for line in lines)
