"""Runs the visible tests of a `separate` exercise in a judge, to get verdicts that can be trusted.

A shared host runs these tests too, to get pytest's own description of a failure. But a submission
can forge that host's verdict. So it counts only for a test that cannot run in a judge, which is one
that the reference does not pass there.

The visible tests have their own worker, because their helper modules may have the same names as
those of the hidden suite.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from grader.course.submissions.model import Submission
from grader.errors import GraderError, NoScore, UsageError
from grader.judge.retries import CheckRunner, run_with_retries
from grader.judge.scoring import Scored, Try
from grader.judge.workers.jobs import JudgeVisibleTests
from grader.judge.workers.worker_process import WorkerProcess
from grader.results import Check
from grader.sandbox.program.allowances import Allowances

if TYPE_CHECKING:
    from grader.judge.reference_runs import Reference

_NOT_RUN = ("not-run", "rules-not-kept")


class VisibleTests:
    """Sends submissions to a second worker, which runs an exercise's visible tests in a judge.

    The worker that has the hidden tests uses this.
    """

    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker

    def rejudge(self, submission: Submission, scored: Scored) -> Scored:
        """Run the visible tests again in a judge, and return `scored` with the judge's verdicts.

        `scored` has their verdicts from a shared host, which the submission could forge. Those are
        kept only for tests that cannot run in a judge. Raise NoScore if a test cannot run in a
        separate process from this submission.
        """
        checks = scored.result.checks
        if not any(check.test and _was_run(check) for check in checks):
            return scored
        settings = replace(scored.settings, compiled={}, allowances=Allowances())
        verdicts = self._verdicts(Try(submission, settings))
        merged = []
        in_shared_host = {}
        for shared in checks:
            check = shared
            if shared.test in verdicts and _was_run(shared):
                check = _with_verdict(shared, verdicts[shared.test])
                in_shared_host[shared.test] = shared
            elif shared.test and not shared.hidden and shared.test not in verdicts:
                check = replace(shared, rests_on_shared_host=True)
            merged.append(check)
        result = replace(scored.result, checks=tuple(merged))
        return replace(scored, result=result, in_shared_host=in_shared_host)

    def _verdicts(self, attempt: Try) -> dict[str, Check]:
        try:
            verdicts = self._worker.run_job(JudgeVisibleTests(attempt))
        except UsageError:  # The tests do not load in a judge, as when they need a plugin.
            return {}
        if isinstance(verdicts, GraderError):
            raise verdicts
        for check in verdicts.values():
            if check.cause and check.cause.kind == "cannot-cross":
                raise NoScore(check.assertion)
        return verdicts


def judge_visible_tests(
    attempt: Try, reference: "Reference", runner: CheckRunner
) -> dict[str, Check]:
    """Run the visible tests in a judge, and return each one's check by the test's id.

    A test that even the reference does not pass there is left out. This runs in the second worker,
    which is kept for the visible tests.
    """
    try:
        observed = reference.observed.result.checks
    except NoScore:
        return {}
    can_cross = {check.test for check in observed if check.outcome == "passed" or check.share}
    if not can_cross:
        return {}
    checks = run_with_retries(attempt, runner, retry_slow_load=False).result.checks
    return {check.test: check for check in checks if check.test in can_cross}


def _was_run(check: Check) -> bool:
    """Return whether a check was run. One that has neither a cause nor a pass was never reached."""
    return check.cause.kind not in _NOT_RUN if check.cause else check.outcome == "passed"


def _with_verdict(shared: Check, judged: Check) -> Check:
    """Merge a visible test's two checks, from a shared host and from a judge, into one.

    The judge's verdict counts. If the test failed in both, the shared host's description of the
    failure is kept, because that is pytest's own.
    """
    both_failed = "passed" not in (shared.outcome, judged.outcome)
    shown = shared if both_failed and shared.assertion else judged
    return replace(
        shared,
        outcome=shown.outcome,
        cause=shown.cause,
        assertion=shown.assertion,
        share=judged.share,
        crossing=judged.crossing,
    )
