"""The one loop that retries a submission's checks, and the reasons for a retry."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from grader.judge.scoring import Interrupted, Scored, Try
from grader.results import TimeOut
from grader.sandbox.program.allowances import Allowances


class CheckRunner(Protocol):
    """The operations that are needed to run a submission's checks, and to retry them."""

    def run_checks(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None]
    ) -> Scored | Interrupted:
        """Load the submission and run its checks, once."""

    def reference_allowances(self) -> Allowances:
        """Return the places where guards against cheating must be lifted for the reference to pass.

        Run the reference first if they are not known yet.
        """

    def cached_allowances(self) -> Allowances:
        """Return the places where guards against cheating are lifted, without running anything.

        They are learnt from a run of the reference. If it has not run yet, the returned object has
        the state "unknown".
        """


def run_with_retries(
    attempt: Try,
    runner: CheckRunner,
    on_time_out: Callable[[TimeOut], None] = lambda time_out: None,
    retry_slow_load: bool = True,
) -> Scored:
    """Run a submission's checks, and retry them until there is a final result.

    `attempt` has the submission and the settings for the first run. If two runs finish, the better
    score counts. `retry_slow_load` says whether to try again with more time if a top-level
    statement of the submission times out.
    """
    settings = attempt.settings
    if settings.allowances.state != "learning":
        settings = replace(settings, allowances=runner.cached_allowances())
    finished: list[Scored] = []
    while True:
        attempt = replace(attempt, settings=settings)
        outcome = runner.run_checks(attempt, on_time_out)
        if isinstance(outcome, Scored):
            finished.append(outcome)
        match outcome:
            # A test exceeded the judge's limits, so the judge was killed. That check is lost.
            case Interrupted("check-overran", overruns):
                attempt = replace(attempt, overruns={**attempt.overruns, **overruns})
            # A shared list or dict changed after we stopped checking it. Now check all of them.
            case Interrupted("changed-at-rest"):
                settings = replace(settings, may_suspend=False)
            # The submission met a guard against cheating. Find out if the reference meets it too.
            case Interrupted("needs-allowances"):
                settings = replace(settings, allowances=runner.reference_allowances())
            # A top-level statement that timed out is usually an endless loop. But it may
            # fill a table that the functions need, so now it gets all of the submission's time.
            case Scored(was_cut_short=True, has_lost_points=True) if (
                retry_slow_load and not settings.is_patient
            ):
                compiled = outcome.settings.compiled
                settings = replace(settings, is_patient=True, compiled=compiled)
                attempt = replace(attempt, overruns={})
            case _:
                return max(finished, key=lambda each: each.result.score or 0)
