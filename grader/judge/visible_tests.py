"""Gives the visible tests of a `separate` exercise their verdicts from the judge.

A shared host runs them too, for pytest's own text. Its verdict could be forged, so it counts only
for a test that the judge cannot run: one that the reference does not pass there.

The tests get a worker of their own, since their helpers may have the names of the hidden suite's.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from grader.course.submissions.model import Submission
from grader.errors import GraderError, NoScore, UsageError
from grader.judge.retries import Runner, run_with_retries
from grader.judge.scoring import Scored, Try
from grader.judge.workers.jobs import JudgeVisibleTests
from grader.judge.workers.worker_process import WorkerProcess
from grader.results import Check
from grader.sandbox.program.allowances import Allowances

if TYPE_CHECKING:
    from grader.judge.reference_runs import Reference

_NOT_RUN = ("not-run", "rules-not-kept")


class VisibleTests:
    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker

    def judged(self, submission: Submission, scored: Scored) -> Scored:
        """`scored` has the shared host's verdicts. Raises NoScore."""
        checks = scored.result.checks
        if not any(check.test and _was_run(check) for check in checks):
            return scored
        settings = replace(scored.settings, compiled={}, allowances=Allowances())
        verdicts = self._verdicts(Try(submission, settings))
        merged, in_shared_host = [], {}
        for shared in checks:
            check = shared
            if shared.test in verdicts and _was_run(shared):
                check = _with_verdict(shared, verdicts[shared.test])
                in_shared_host[shared.test] = shared
            elif shared.test and shared.test not in verdicts:
                check = replace(shared, rests_on_shared_host=True)
            merged.append(check)
        result = replace(scored.result, checks=tuple(merged))
        return replace(scored, result=result, in_shared_host=in_shared_host)

    def _verdicts(self, attempt: Try) -> dict[str, Check]:
        try:
            verdicts = self._worker.do(JudgeVisibleTests(attempt))
        except UsageError:  # They do not load in the judge, as with a plugin in their conftest.py.
            return {}
        if isinstance(verdicts, GraderError):
            raise verdicts
        for check in verdicts.values():
            if check.cause and check.cause.kind == "cannot-cross":
                raise NoScore(check.assertion)
        return verdicts


def verdicts_of(attempt: Try, reference: "Reference", runner: Runner) -> dict[str, Check]:
    """This runs in the visible tests' worker."""
    try:
        observed = reference.observed.result.checks
    except NoScore:
        return {}
    can_cross = {check.test for check in observed if check.outcome == "passed" or check.share}
    if not can_cross:
        return {}
    checks = run_with_retries(attempt, runner, with_patience=False).result.checks
    return {check.test: check for check in checks if check.test in can_cross}


def _was_run(check: Check) -> bool:
    """Without a cause and a pass, the run had stopped at an earlier failure."""
    return check.cause.kind not in _NOT_RUN if check.cause else check.outcome == "passed"


def _with_verdict(shared: Check, judged: Check) -> Check:
    """If both fail, the words are pytest's own."""
    told = shared if "passed" not in (shared.outcome, judged.outcome) else judged
    told = told if told.assertion else judged
    return replace(
        shared,
        outcome=told.outcome,
        cause=told.cause,
        assertion=told.assertion,
        share=judged.share,
        crossing=judged.crossing,
    )
