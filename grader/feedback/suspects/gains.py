"""Grades edited copies of a program, to see which edit gains how much."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.course.submissions.model import Submission, with_texts
from grader.errors import NoScore
from grader.feedback.suspects.editable_file import Replacement
from grader.feedback.suspects.patches import AppliedEdit, Patch
from grader.feedback.suspects.problem import RepairProblem
from grader.judge import pipeline
from grader.judge.scoring import Try
from grader.judge.steps import Steps
from grader.results import Result

_MAX_COST_OF_A_GAIN = 2.4
_MAY_DISABLE_A_CACHE = ("needless", "key")
_MAX_GRADED = 3
_MIN_CHECKS_WON = 3
_MIN_CASES_FIXED = 3


def grade(
    problem: RepairProblem, patch: Patch, steps: Steps, stop_at_failure: bool = False
) -> Result | None:
    """Grade the student's program with the edits of `patch`. Return None if it gets no score."""
    if (submission := submission_with(problem, patch.variant.texts)) is None:
        return None
    # An edit that makes a program time out is no gain, so its other timeouts need not be awaited.
    first_try = Try(
        submission, stop_at_failure=stop_at_failure, stop_at_timeout=not problem.program_loops
    )
    try:
        scored = pipeline.score(first_try, steps, retry_slow_load=False)
    except NoScore:
        return None
    return scored.result


def first_time_out(result: Result) -> int | None:
    """Return the index of the first check that timed out, or None."""
    return next((n for n, check in enumerate(result.checks) if check.outcome == "timeout"), None)


def is_hopelessly_slow(problem: RepairProblem, result: Result) -> bool:
    """Return whether an edited program times out, and no later than the student's own did."""
    before, after = first_time_out(problem.result), first_time_out(result)
    return after is not None and (before is None or after <= before)


def submission_with(problem: RepairProblem, texts: Mapping[str, str]) -> Submission | None:
    """Return the submission with these texts in its files, or None if it could not be run."""
    changed = {name: text for name, text in texts.items() if text != problem.sources[name].text}
    return with_texts(problem.submission, changed, problem.exercise.file)


# A program with two bugs


def single_edits(problem: RepairProblem, patch: Patch) -> list[Patch]:
    """Return a patch of the original program for each edit of `patch` that can be made alone.

    An edit cannot if it changes text that an earlier one wrote, or is at the same line.
    """
    original = replace(patch.variant, changes=())
    alone: dict[tuple[str, int], Patch] = {}
    for number, edit in enumerate(patch.edits):
        moved: AppliedEdit | None = edit
        for earlier in reversed(patch.edits[:number]):
            moved = _before(moved, earlier) if moved else None
        if moved:
            if number:
                line = problem.sources[moved.file].text.count("\n", 0, moved.line_start) + 1
                moved = moved._replace(line=line)
            variant = original.edited(moved.file, moved.replacements)
            alone.setdefault(moved.location, Patch(variant, (moved,)))
    return list(alone.values())


def _before(edit: AppliedEdit, earlier: AppliedEdit) -> AppliedEdit | None:
    """Return an edit with the offsets that it would have had without an earlier edit, or None."""
    if edit.file != earlier.file:
        return edit
    spans = [(edit.line_start, edit.line_start + 1, ""), (*edit.node_span, ""), *edit.replacements]
    moved = [_in_earlier_text(each, earlier.replacements) for each in spans]
    line, node, *replacements = moved
    if not line or not node or None in replacements:
        return None
    return edit._replace(
        line_start=line[0], node_span=node[:2], replacements=tuple(filter(None, replacements))
    )


def _in_earlier_text(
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


def gainful(problem: RepairProblem, patches: Sequence[Patch], steps: Steps) -> list[Patch]:
    """Return the patches that win checks and lose none, the one that earns most points first.

    An edit that loses a check by itself may only make up for what the other edit has broken. If
    grading would be slow, because the program runs out of time, only the first patch is returned.
    """
    if problem.program_loops:
        return list(patches[:1])
    scores = {}
    for number, patch in enumerate(patches):
        result = grade(problem, patch, steps)
        if result and result.score and _checks_won(problem, result):
            scores[number] = result.score
    return [patches[number] for number in sorted(scores, key=lambda number: -scores[number])]


def _checks_won(problem: RepairProblem, result: Result) -> int:
    """Return how many more checks an edited program passes, or 0 if it loses any.

    It is 0 too if the edit makes the program time out.
    """
    has_new_time_out = first_time_out(result) is not None and not problem.program_loops
    if result.status != "graded" or has_new_time_out:
        return 0
    pairs = list(zip(problem.result.checks, result.checks, strict=True))
    if any(after.cause and not before.cause for before, after in pairs):
        return 0
    return sum(bool(before.cause) and not after.cause for before, after in pairs)


# A program that no patch fixes


def is_only_too_slow(problem: RepairProblem, patch: Patch, result: Result) -> bool:
    """Return whether an edit fixes a program's wrong answers, and leaves it too slow.

    `patch` passes all the quick test cases, and `result` is from grading it. Its first failure must
    be a timeout in a check that the program did not pass before either. An edit that deletes code
    or changes a key does not count, since it may have disabled a cache.
    """
    edit = patch.edits[0]
    is_one_common_edit = len(patch.edits) == 1 and edit.cost <= _MAX_COST_OF_A_GAIN
    if not is_one_common_edit or edit.topic in _MAY_DISABLE_A_CACHE:
        return False
    pairs = list(zip(problem.result.checks, result.checks, strict=True))
    first_failure = next((n for n, (_, after) in enumerate(pairs) if after.cause), 0)
    before, after = pairs[first_failure]
    has_won = any(before.outcome in ("failed", "error") for before, _ in pairs[:first_failure])
    return has_won and after.outcome == "timeout" and before.outcome != "passed"


def clear_gain(problem: RepairProblem, patches: Sequence[Patch], steps: Steps) -> Patch | None:
    """Return the edit that gains most among those that are a clear gain, or None if none is.

    `patches` each have one edit, which fixes some test cases and was seen to break none. Many edits
    do that by luck. So an edit must be of a common kind, and must lose no check when it is graded.
    It must also win several checks, fix a whole function, or fix nearly all the failing cases.
    """
    cheapest_at: dict[tuple[str, int], Patch] = {}
    for patch in sorted(patches, key=_rank):
        if patch.edits[0].cost <= _MAX_COST_OF_A_GAIN:
            cheapest_at.setdefault(patch.edits[0].location, patch)
    best, most_won = None, 0
    for patch in list(cheapest_at.values())[: 1 if problem.program_loops else _MAX_GRADED]:
        result = grade(problem, patch, steps)
        won = _checks_won(problem, result) if result else 0
        is_clear = won >= _MIN_CHECKS_WON or patch.fixes_a_function or _fixes_nearly_all(patch)
        if is_clear and won > most_won:
            best, most_won = patch, won
    return best


def _rank(patch: Patch) -> float:
    """Return a number that is lower for a commoner edit, and for one that fixes more test cases."""
    share = patch.fixed_count / max(patch.fixed_count + patch.unfixed_count, 1)
    return patch.edits[0].cost - 2 * share


def _fixes_nearly_all(patch: Patch) -> bool:
    return patch.fixed_count >= max(_MIN_CASES_FIXED, _MIN_CASES_FIXED * patch.unfixed_count)
