"""Searches for the most likely edits (a patch) that make a program pass all its test cases.

This is a best-first search. Each candidate edit has a cost, which is lower for a likelier fix. The
cheapest is tried first, on one failing test case (the target). If it fixes only some cases, the
edited program becomes a new starting point (a baseline) for further edits.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from grader.feedback.suspects.cases import TestCase
from grader.feedback.suspects.evaluation import Baseline, PatchEvaluator
from grader.feedback.suspects.localisation import FaultEvidence, candidates
from grader.feedback.suspects.patches import Patch, SearchState, VariantKey
from grader.feedback.suspects.queue_entries import BatchEntry, QueuedEdit
from grader.feedback.suspects.runners import VariantResult, VariantRun
from grader.feedback.suspects.variants import ProgramVariant

_MAX_EDITS_PER_PATCH = 3
_MAX_BASELINES = 10
_MAX_SPECULATIVE_BASELINES = 4
"""The limit on baselines from an edit that removes an exception, but does not fix the target."""
_MAX_INHERITED_CASES = 12
"""A new baseline is first run on up to this many cases that its patch is known to fail."""
_MIN_CASES_OF_A_FUNCTION = 3
_MAX_BATCH_SIZE = 24
_MAX_LIMIT_FACTOR = 1000
"""A slow candidate is retried with 10 times the steps, up to this multiple of the first limit."""
_FIRST_RETRY_FACTOR = 10

# These are in steps.
_MAX_BATCH_STEPS = 200_000
_MIN_STEP_LIMIT = 400
_MAX_STEPS_OF_LONG_RETRIES = 400_000
"""After its first retry, a slow candidate is nearly always an endless loop. So each higher limit is
given up once this many steps have been spent on runs that did not end within it."""
_STEPS_OF_A_QUICK_CASE = 1000
_WORK_PER_CANDIDATE = 60
_WORK_AFTER_FIRST_PATCH = 200_000

# These are costs.
_MAX_COST = 9.0
_MAX_LATER_CANDIDATE_COST = 4.5
"""The highest cost of a patch's second or third edit."""
_RIVAL_COST_MARGIN = 0.6
"""Once a patch is found, only candidates that cost at most this much more are still tried."""
_SIDE_BRANCH_COST = 2.5
_MAX_SIDE_BRANCH_CANDIDATE_COST = 2.6
_FATAL_LINE_COST = 4.0
"""The extra cost of an edit at a line where another edit has killed a host."""
_MAX_SPECULATIVE_CANDIDATE_COST = 0.6
_SPECULATIVE_BASELINE_COST = 0.5
_PARTIAL_BASELINE_COST = 0.3
_MAX_MIXED_CANDIDATE_COST = 2.6
"""An edit that costs more is rejected as soon as it breaks a test case."""
_MIXED_BASELINE_COST = 1.0
_UNFIXED_SHARE_COST = 2.0
"""The extra cost of a partly fixed baseline is this times the share of cases that still fail."""
_RETRY_COST = 1.5
_RETRY_COST_IF_BASELINE_RETURNED = 2


class PatchSearch:
    """A search for edits that fix a program. It ends at a fix, or at a limit on time or effort."""

    def __init__(self, evaluator: PatchEvaluator) -> None:
        self._evaluator = evaluator
        self._runner = evaluator.runner
        self._state = evaluator.state
        self._queue: list[tuple[float, int, QueuedEdit | Baseline]] = []
        """A heap of the candidates to try and the baselines to expand, by cost and then by age."""
        self._serial = count()
        self._tried: set[VariantKey] = set()
        self._unfinished_steps: Counter[int] = Counter()
        """The steps of the runs that did not end, by their `limit_factor`."""
        self._fatal_lines: set[tuple[str, int]] = set()
        """The lines where an edit has killed a host. Another edit there is likely to do so too."""
        self._found: list[tuple[float, Patch]] = []
        """The patches that pass all the test cases that were tried, each with its cost."""
        self._fallback: Patch | None = None
        """The first patch that fails no test case, but may still loop forever."""
        self._baseline_count = 0
        self._speculative_count = 0
        self._work_deadline = 0
        """Once a patch is found: the amount of work at which the search for rivals ends."""

    def run(self, original: ProgramVariant, clues: FaultEvidence) -> SearchState:
        """Search for edits that fix the student's program, and return the search's updated state.

        `clues` has what is known of the fault before any test case is run here.
        """
        self._expand(Baseline(Patch(original, ()), cost=0.0), clues)
        while self._queue and self._evaluator.has_budget_left() and not self._has_found_enough():
            _, _, cheapest = self._queue[0]
            if isinstance(cheapest, Baseline):
                heapq.heappop(self._queue)
                self._expand(cheapest, FaultEvidence())
            else:
                self._try_batch(list(self._take_batch()))
        self._state.patch = _most_likely(self._found) or self._fallback
        self._state.work = self._runner.work
        self._state.seconds += self._runner.seconds
        return self._state

    def _has_found_enough(self) -> bool:
        """Return whether a fix is found, and nearly as likely edits have had their chance too."""
        if not self._found:
            return False
        first_patch_cost, next_cost = self._found[0][0], self._queue[0][0]
        return next_cost > first_patch_cost + _RIVAL_COST_MARGIN or self._is_past_deadline()

    def _is_past_deadline(self) -> bool:
        return bool(self._found) and self._runner.work > self._work_deadline

    def _push(self, cost: float, entry: QueuedEdit | Baseline) -> None:
        if cost <= _MAX_COST:
            heapq.heappush(self._queue, (cost, next(self._serial), entry))

    # Choosing where to edit

    def _expand(self, baseline: Baseline, clues: FaultEvidence) -> None:
        """Find the test cases that a program fails, choose one to fix, and queue edits to try."""
        self._baseline_count += 1
        if self._baseline_count > _MAX_BASELINES:
            return
        evaluator, results = self._evaluator, baseline.results
        if not baseline.is_side_branch:  # A side branch shares the results of the original.
            evaluator.measure_coverage(baseline)
        quickest_first = sorted(results, key=lambda case: results[case].steps)
        failing = [case for case in quickest_first if evaluator.is_failure(results[case])]
        passing = [
            case
            for case in evaluator.cases
            if case in results and results[case].verdict == "passed"
        ]
        if not failing:
            return

        target = baseline.cases[0] if baseline.is_side_branch else self._choose_target(failing)
        failing = [target, *(case for case in failing if case is not target)]
        # The target's own function is tested first, so that it can be seen to be mended by itself.
        ordered = dict.fromkeys([target, *passing, *failing, *evaluator.cases])
        baseline.cases = sorted(ordered, key=lambda case: case.function != target.function)
        if baseline.target_result.verdict == "slow":
            baseline.step_limit = 2 * _MIN_STEP_LIMIT
        else:
            baseline.step_limit = _MIN_STEP_LIMIT + 5 * baseline.target_result.steps

        evidence = clues._replace(
            failing=[results[case].coverage for case in failing],
            passing=[results[case].coverage for case in passing],
        )
        if not baseline.patch.edits and not self._state.original_runs.failing:
            self._state.original_runs = evidence
        max_cost = _max_candidate_cost(baseline)
        for candidate in candidates(baseline.patch.variant.texts, evidence):
            self._runner.work += _WORK_PER_CANDIDATE
            if candidate.cost <= max_cost:
                self._push(baseline.cost + candidate.cost, QueuedEdit(baseline, candidate))

        is_original = not baseline.patch.edits and not baseline.is_side_branch
        if is_original and (other := _second_target(baseline, failing)):
            side = Baseline(
                baseline.patch, _SIDE_BRANCH_COST, results, [other], is_side_branch=True
            )
            self._push(2 * _SIDE_BRANCH_COST, side)

    def _choose_target(self, failing: Sequence[TestCase]) -> TestCase:
        """Return the failing case that edits are tried on. `failing` has the quickest first."""
        if self._evaluator.program_loops:
            # Here a case that is only slow counts as failing, so prefer one that is known to fail.
            return next((case for case in failing if case.failed_in_grading), failing[0])
        return failing[0]

    # Trying edits

    def _take_batch(self) -> Iterator[BatchEntry]:
        """Pop and yield the likeliest untried edits in the queue, to be run together.

        Stop early if the next item is a partly fixed program whose own edits are yet to be listed.
        """
        size = steps = 0
        while self._queue and size < _MAX_BATCH_SIZE and steps < _MAX_BATCH_STEPS:
            cost, _, queued = self._queue[0]
            if isinstance(queued, Baseline):
                return
            heapq.heappop(self._queue)
            if queued.location in self._fatal_lines and not queued.was_postponed:
                self._push(cost + _FATAL_LINE_COST, queued._replace(was_postponed=True))
                continue
            candidate = queued.candidate
            variant = queued.baseline.patch.variant.edited(candidate.file, candidate.replacements)
            entry = BatchEntry(cost, queued, variant)
            if self._is_worth_trying(entry):
                self._tried.add(entry.key)
                size += 1
                steps += queued.step_limit
                yield entry

    def _is_worth_trying(self, entry: BatchEntry) -> bool:
        if (limit_factor := entry.queued.limit_factor) == 1:
            return entry.key not in self._tried and entry.key not in self._state.rejected
        has_steps_left = self._unfinished_steps[limit_factor] < _MAX_STEPS_OF_LONG_RETRIES
        return limit_factor == _FIRST_RETRY_FACTOR or has_steps_left

    def _try_batch(self, batch: Sequence[BatchEntry]) -> None:
        """Run each edited program on the test case that it must fix, and act on the result."""
        runs = [
            VariantRun(queued.baseline.cases[0], variant.changes, queued.step_limit)
            for _, queued, variant in batch
        ]
        for entry, result in zip(batch, self._runner.run_all(runs), strict=True):
            self._handle_result(entry, result)
            if not self._evaluator.has_budget_left() or self._is_past_deadline():
                break

    def _handle_result(self, entry: BatchEntry, result: VariantResult) -> None:
        """Decide what to do with an edit, given its result on the test case that it must fix.

        It is run on the other cases, retried with a higher limit, kept as a start for further
        edits, or rejected.
        """
        cost, queued, _ = entry
        baseline = queued.baseline
        if result.verdict == "slow":
            self._unfinished_steps[queued.limit_factor] += result.steps
        if result.verdict == "passed":
            baseline.step_limit = max(baseline.step_limit, 3 * result.steps)
            self._evaluate(cost, baseline, entry.patch, result.steps)
        elif result.verdict == "slow" and queued.limit_factor < _MAX_LIMIT_FACTOR:
            before = baseline.target_result
            has_returned = before.verdict == "failed" and not before.coverage.raised_at
            if result.entries <= before.entries:  # Otherwise the test got further than before.
                cost += _RETRY_COST_IF_BASELINE_RETURNED if has_returned else _RETRY_COST
            self._push(cost, queued._replace(limit_factor=queued.limit_factor * 10))
        elif result.verdict == "fatal":
            self._fatal_lines.add(queued.location)
            self._state.rejected.add(entry.key)
        elif (
            _gets_past_exception(queued, result)
            and self._speculative_count < _MAX_SPECULATIVE_BASELINES
        ):
            self._speculative_count += 1
            self._add_baseline(cost + _SPECULATIVE_BASELINE_COST, entry.patch, baseline.cases[:1])
        else:
            self._state.rejected.add(entry.key)

    def _evaluate(self, cost: float, baseline: Baseline, patch: Patch, target_steps: int) -> None:
        """Run an edited program that fixed one test case on the others, and record how it does."""
        self._tried.add((patch.variant.key, True))  # The side branch need not try it again.
        verdict, fixed_count, failing = self._evaluator.evaluate(
            baseline,
            patch.variant.changes,
            target_steps,
            is_brief=bool(self._found),
            may_uncover=not self._found and cost <= _MAX_MIXED_CANDIDATE_COST,
        )
        if verdict != "breaks" and len(patch.edits) == 1:
            self._state.helpful_lines.add(patch.edits[0].location)
        if verdict == "fixes":
            if not self._found:
                self._work_deadline = self._runner.work + _WORK_AFTER_FIRST_PATCH
            self._found.append((cost, patch._replace(fixed_count=fixed_count)))
        elif verdict == "uncovers":
            share = len(failing) / (fixed_count + len(failing))
            self._add_baseline(
                cost + _MIXED_BASELINE_COST + _UNFIXED_SHARE_COST * share, patch, failing
            )
        elif verdict == "breaks":
            self._state.reject(patch.variant)
        else:
            if verdict == "may-loop" and self._fallback is None:
                self._fallback = patch
            is_mended = _mends_a_function(baseline, failing)
            if len(patch.edits) == 1:
                counted = Patch(patch.variant, patch.edits, fixed_count, len(failing), is_mended)
                self._state.partial_patches.append(counted)
            unfixed_share = 0 if is_mended else len(failing) / (fixed_count + len(failing))
            unfixed_cost = _UNFIXED_SHARE_COST * unfixed_share
            self._add_baseline(cost + _PARTIAL_BASELINE_COST + unfixed_cost, patch, failing)

    def _add_baseline(self, cost: float, patch: Patch, failing: Sequence[TestCase]) -> None:
        """Queue a partly fixed program for further edits, unless it has the most edits allowed.

        A program with a syntax error is not queued.
        """
        if len(patch.edits) < _MAX_EDITS_PER_PATCH and patch.variant.has_valid_syntax:
            self._push(cost, Baseline(patch, cost, cases=list(failing[:_MAX_INHERITED_CASES])))


def _most_likely(found: Sequence[tuple[float, Patch]]) -> Patch | None:
    """Choose among fixes that all work: return the first at the line with the most and likeliest.

    Each fix comes with a cost, which is lower if it is likelier. Many different edits work at the
    real fault, and few work anywhere else.
    """
    weights: dict[tuple[str, int], float] = defaultdict(float)
    for cost, patch in found:
        weights[patch.edits[0].location] += 3**-cost  # See `CodeEdit.cost`.
    patches = (patch for _, patch in found)
    return max(patches, key=lambda patch: weights[patch.edits[0].location], default=None)


def _mends_a_function(baseline: Baseline, still_failing: Sequence[TestCase]) -> bool:
    """Return whether an edit passes all the test cases of the function that it was made for."""
    function = baseline.cases[0].function
    case_count = sum(case.function == function for case in baseline.cases)
    is_left = any(case.function in (function, "") for case in still_failing)
    return bool(function) and case_count >= _MIN_CASES_OF_A_FUNCTION and not is_left


def _max_candidate_cost(baseline: Baseline) -> float:
    if baseline.is_side_branch:
        return _MAX_SIDE_BRANCH_CANDIDATE_COST
    return _MAX_LATER_CANDIDATE_COST if baseline.patch.edits else _MAX_COST


def _second_target(baseline: Baseline, failing: Sequence[TestCase]) -> TestCase | None:
    """Return a second failing test case to try edits on, as unlike the first as possible, or None.

    Of the quick cases, it is the one whose lines differ most from those that `failing[0]` runs.
    """
    target, results = baseline.target_result, baseline.results
    most_steps = max(10 * target.steps, _STEPS_OF_A_QUICK_CASE)
    quick = [case for case in failing[1:] if results[case].steps <= most_steps]
    return max(
        quick,
        key=lambda case: len(target.coverage.lines ^ results[case].coverage.lines),
        default=None,
    )


def _gets_past_exception(queued: QueuedEdit, result: VariantResult) -> bool:
    """Return whether a likely edit seems to remove the exception from a test case.

    The edited program still fails that case, so it may have a second bug.
    """
    before, candidate = queued.baseline.target_result, queued.candidate
    if not before.coverage.raised_at or candidate.cost > _MAX_SPECULATIVE_CANDIDATE_COST:
        return False
    if result.output != before.output:
        return True
    # Without output to compare, assume that fixing an undefined name is progress.
    return not result.output and candidate.edits[0].topic == "undefined"
