"""The one loop that runs a submission's checks again, and the reasons that it has for that."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from grader.judge.scoring import Interrupted, Scored, Try
from grader.results import TimeOut
from grader.sandbox.program.allowances import Allowances


class Runner(Protocol):
    def run_checks(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None]
    ) -> Scored | Interrupted:
        """Load the submission and run its checks, once."""

    def allowances(self, must_be_known: bool) -> Allowances:
        """Making them known takes a run of the reference."""


def run_with_retries(
    attempt: Try,
    runner: Runner,
    on_time_out: Callable[[TimeOut], None] = lambda time_out: None,
    with_patience: bool = True,
) -> Scored:
    """If two tries come to their end, the better score counts."""
    settings = attempt.settings
    if settings.allowances.state != "learning":
        settings = replace(settings, allowances=runner.allowances(must_be_known=False))
    finished: list[Scored] = []
    while True:
        attempt = replace(attempt, settings=settings)
        outcome = runner.run_checks(attempt, on_time_out)
        if isinstance(outcome, Scored):
            finished.append(outcome)
        match outcome:
            # A test passed the judge's limits, so the judge was killed. That check is lost.
            case Interrupted("check-overran", overruns):
                attempt = replace(attempt, overruns={**attempt.overruns, **overruns})
            # A container changed while it was not being compared. Now all of them are.
            case Interrupted("changed-at-rest"):
                settings = replace(settings, may_rest=False)
            # The submission met a guard that gives way if the reference needs that.
            case Interrupted("needs-allowances"):
                settings = replace(settings, allowances=runner.allowances(must_be_known=True))
            # A top-level statement that was cut short is mostly an endless loop. But it may
            # fill a table that the functions need, so now it gets all of the submission's time.
            case Scored(was_cut_short=True, has_lost_points=True) if (
                with_patience and not settings.is_patient
            ):
                compiled = outcome.settings.compiled
                settings = replace(settings, is_patient=True, compiled=compiled)
                attempt = replace(attempt, overruns={})
            case _:
                return max(finished, key=lambda each: each.result.score or 0)
