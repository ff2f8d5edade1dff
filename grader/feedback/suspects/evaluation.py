"""Runs a student's program on many test cases, to see where it fails or whether an edit fixed it.

The limits are counts of steps, which are executed lines of the student's code, so the same program
gets the same answer on every run. The only exception is `MAX_SECONDS`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grader.feedback.suspects.cases import TestCase
from grader.feedback.suspects.patches import Patch, SearchState
from grader.feedback.suspects.runners import MAX_WORK, VariantResult, VariantRun, VariantRunner
from grader.feedback.suspects.variants import ChangedChunks

MAX_SECONDS = 7.0
"""The timeout of a whole search. It covers time in which no line is counted, such as a sleep."""

_SAMPLE_SIZE = 36
"""The number of test cases on which a program is run to see which of its lines are executed."""
_MAX_SLOW_CASES = 4
_SAMPLE_STEP_LIMITS = (4_000, 60_000, 1_200_000)
_MAX_GROUP_SIZE = 32
_WEIGHED = 16
"""The number of test cases on which an edit that breaks one is compared with the program before."""

_MIN_STEP_LIMIT = 5_000
_LONG_RUN_STEPS = 3000
_BRIEF_EVALUATION_STEPS = 40_000
_THOROUGH_EVALUATION_STEPS = 150_000


@dataclass
class Baseline:
    """A program on which edits are tried: the student's original, or a partly fixed copy of it."""

    patch: Patch
    """The edits that lead from the original program to this variant."""
    cost: float
    """The amount added to the cost of every edit of this program. A higher cost is tried later."""
    results: dict[TestCase, VariantResult] = field(default_factory=dict)
    """This variant's result on each test case that it has been run on."""
    cases: list[TestCase] = field(default_factory=list)
    """The test cases in the order in which to try them. An edit must fix the first, the target."""
    step_limit: int = 0
    """The number of lines that an edited program may execute on the first of `cases`."""
    is_side_branch: bool = False
    """Whether this is the original program with a second target. That helps if the first target
    fails for two reasons, so that no single edit can fix it."""

    @property
    def target_result(self) -> VariantResult:
        return self.results[self.cases[0]]

    def try_sooner(self, case: TestCase) -> None:
        """Move a test case to second place, so that later edits are run on it early.

        The first place stays with the failing case that every edit must fix.
        """
        self.cases.remove(case)
        self.cases.insert(1, case)


class Evaluation(NamedTuple):
    """How an edit that fixes one failing test case of a program does on the other test cases."""

    verdict: Literal["fixes", "helps", "may-loop", "breaks", "uncovers"]
    """The edit "fixes" the program if it fails no case that was tried, and "breaks" it if it fails
    a case that passed before. It "helps" if some cases still fail. "may-loop" means that it fails
    nothing, but did not finish on one case. "uncovers" means that it breaks cases, but fixes more:
    those may have passed only because two bugs cancelled out."""
    fixed_count: int = 0
    still_failing: Sequence[TestCase] = ()
    """Some of the test cases that the edited program still fails."""


class PatchEvaluator:
    """Runs a student's program and edited copies of it on test cases, within limits on effort."""

    def __init__(
        self,
        runner: VariantRunner,
        cases: Sequence[TestCase],
        state: SearchState,
        program_loops: bool,
    ) -> None:
        self.runner = runner
        self.cases = cases
        self.state = state
        self.program_loops = program_loops
        """Whether the student's program ran out of time or memory when it was graded."""
        runner.work = state.work

    def has_budget_left(self) -> bool:
        has_time = self.state.seconds + self.runner.seconds < MAX_SECONDS
        return has_time and self.runner.work < MAX_WORK

    def is_failure(self, result: VariantResult) -> bool:
        """Return whether a run of a program on a test case failed.

        A run that reached its limit on executed lines counts as failed only if the student's
        program also ran out of time or memory when it was graded.
        """
        if result.verdict == "slow":
            return self.program_loops
        return result.verdict in ("failed", "fatal")

    def measure_coverage(self, baseline: Baseline) -> None:
        """Run a program that is to be edited on a sample of the test cases, noting which lines run.

        The results are stored in `baseline.results`. Cases that reach the limit on executed lines
        are retried with higher limits, but only until a failure is found.
        """
        cases, changes = self._sample(baseline), baseline.patch.variant.changes
        for limit in _SAMPLE_STEP_LIMITS:
            slow: list[TestCase] = []
            for group in _growing_groups(cases):
                runs = [VariantRun(case, changes, limit) for case in group]
                results = self.runner.run_all(runs, with_coverage=True)
                baseline.results.update(zip(group, results, strict=True))
                slow += (case for case in group if baseline.results[case].verdict == "slow")
                if len(slow) >= _MAX_SLOW_CASES or not self.has_budget_left():
                    break
            verdicts = {result.verdict for result in baseline.results.values()}
            if verdicts & {"failed", "fatal"} or self.program_loops or not self.has_budget_left():
                return
            cases = slow[:_MAX_SLOW_CASES] if limit == _SAMPLE_STEP_LIMITS[0] else slow[:1]

    def _sample(self, baseline: Baseline) -> list[TestCase]:
        """Return the test cases on which to measure which lines of a program run.

        First come cases that are known to fail, then cases of all sizes, then the earliest ones.
        """
        third = _SAMPLE_SIZE // 3
        known_to_fail = [
            case
            for case in self.cases
            if case.failed_in_grading or case.check_number in self.state.rejecting_checks
        ]
        evenly_spread = self.cases[:: len(self.cases) // third + 1]
        ordered = [*baseline.cases, *known_to_fail[:third], *evenly_spread, *self.cases]
        return list(dict.fromkeys(ordered))[:_SAMPLE_SIZE]

    def evaluate(
        self,
        baseline: Baseline,
        changes: ChangedChunks,
        target_steps: int,
        is_brief: bool,
        may_uncover: bool,
    ) -> Evaluation:
        """Run an edited program that passes `baseline.cases[0]` on the other test cases.

        `baseline` is the program before the edit. `target_steps` is the number of lines that the
        edited program executed on that first case. Not every case is run: this stops after a fixed
        effort, which is smaller if `is_brief` is true. Unless `may_uncover` is true, it also stops
        at the first case that the edit breaks.
        """
        work_at_start = self.runner.work
        max_steps = target_steps  # The most that the edited program took on a case that it passed.
        fixed_count = 1
        failing: list[TestCase] = []
        for group in _growing_groups(baseline.cases[1:]):
            limit = _step_limit(baseline, group, max_steps, has_failures=bool(failing))
            results = self.runner.run_all([VariantRun(case, changes, limit) for case in group])
            for case, result in zip(group, results, strict=True):
                before = baseline.results.get(case)
                may_retry = max_steps < _LONG_RUN_STEPS and limit < _retry_limit(max_steps)
                if result.verdict == "slow" and not failing and may_retry:
                    result = self._run(case, changes, _retry_limit(max_steps))
                if result.verdict == "passed":
                    max_steps = max(max_steps, result.steps)
                    if before and self.is_failure(before):
                        fixed_count += 1
                    continue

                is_undecided = result.verdict == "slow" and not failing
                if is_undecided and self.state.has_timed_out:
                    return Evaluation("may-loop", fixed_count, [case])
                if is_undecided and self._is_slow_on_smaller_input(case, changes, max_steps):
                    return Evaluation("fixes")
                if self._baseline_passes(baseline, case, limit):
                    baseline.try_sooner(case)
                    if may_uncover and baseline.results[case].steps > baseline.target_result.steps:
                        return self._weigh(baseline, changes, limit)
                    return Evaluation("breaks")
                if is_undecided:  # The baseline does not pass this case within the limit either.
                    if self.program_loops:
                        return Evaluation("may-loop", fixed_count, [case])
                    return Evaluation("fixes", fixed_count, [case])
                failing.append(case)
                if before is None or result.verdict == "slow":
                    return Evaluation("helps", fixed_count, failing)

            allowed = _BRIEF_EVALUATION_STEPS if failing or is_brief else _THOROUGH_EVALUATION_STEPS
            if self.runner.work - work_at_start > allowed or not self.has_budget_left():
                break
            if failing and group[-1] not in baseline.results:
                break
        return Evaluation("helps" if failing else "fixes", fixed_count, failing)

    def _weigh(self, baseline: Baseline, changes: ChangedChunks, limit: int) -> Evaluation:
        """Compare how many of the quick test cases an edit fixes with how many it breaks."""
        quickest = sorted(baseline.results, key=lambda case: baseline.results[case].steps)
        cases = [case for case in quickest if baseline.results[case].verdict != "slow"][:_WEIGHED]
        limit = min(limit, _MIN_STEP_LIMIT + 5 * baseline.results[cases[-1]].steps) if cases else 0
        results = self.runner.run_all([VariantRun(case, changes, limit) for case in cases])
        failing = [
            case for case, now in zip(cases, results, strict=True) if now.verdict != "passed"
        ]
        failed_before = [case for case in cases if baseline.results[case].verdict != "passed"]
        if not failing or len(failing) >= len(failed_before):
            return Evaluation("breaks")
        return Evaluation("uncovers", len(set(failed_before) - set(failing)), failing)

    def _run(self, case: TestCase, changes: ChangedChunks, limit: int) -> VariantResult:
        return next(self.runner.run_all([VariantRun(case, changes, limit)]))

    def _is_slow_on_smaller_input(
        self, slow_case: TestCase, changes: ChangedChunks, max_steps: int
    ) -> bool:
        """Return whether an edited program also runs long on a smaller input than `slow_case`.

        If it does, the slow case is probably just a large search, and not an endless loop.
        """
        if max_steps >= _LONG_RUN_STEPS:
            return True
        smaller = self.cases[self.cases.index(slow_case) * 2 // 3]
        result = self._run(smaller, changes, _retry_limit(max_steps))
        return result.verdict == "passed" and result.steps >= _LONG_RUN_STEPS

    def _baseline_passes(self, baseline: Baseline, case: TestCase, limit: int) -> bool:
        """Return whether the program before an edit passes a test case. Run it if need be."""
        if case not in baseline.results:
            baseline.results[case] = self._run(case, baseline.patch.variant.changes, limit)
            baseline.try_sooner(case)
        return baseline.results[case].verdict == "passed"


def _step_limit(
    baseline: Baseline, cases: Sequence[TestCase], max_steps: int, has_failures: bool
) -> int:
    """Return how many lines an edited program may execute on each of a group of test cases.

    The limit is well above both what the program before the edit (`baseline`) needed on these cases
    and `max_steps`, the most that the edited program has needed so far.
    """
    baseline_steps = (baseline.results[case].steps for case in cases if case in baseline.results)
    limit = max(40 * max_steps, 10 * max(baseline_steps, default=0), _MIN_STEP_LIMIT)
    return min(limit, _BRIEF_EVALUATION_STEPS if has_failures else _THOROUGH_EVALUATION_STEPS)


def _retry_limit(max_steps: int) -> int:
    """Return how many lines a program may execute when a test case that ran too long is retried.

    `max_steps` is the most lines that it executed on any case that it passed.
    """
    return min(2000 * max_steps, _THOROUGH_EVALUATION_STEPS)


def _growing_groups(cases: Sequence[TestCase]) -> Iterator[Sequence[TestCase]]:
    """Yield the cases in groups of 2, 4, 8 and so on, since the first few usually decide."""
    start, size = 0, 2
    while start < len(cases):
        yield cases[start : start + size]
        start += size
        size = min(2 * size, _MAX_GROUP_SIZE)
