"""Loads a submission and runs its checks, once.

`judge/pipeline.py` adds the retries, and the confirmations that make a score final.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.languages import language_of
from grader.course.languages.source import Rejected
from grader.course.submissions.model import Submission
from grader.errors import NoScore
from grader.judge.checks.explaining import load_warnings
from grader.judge.checks.running import run_checks
from grader.judge.checks.suite import Suite
from grader.results import Check, Result, TimeOut
from grader.sandbox.base import Sandbox
from grader.sandbox.program.allowances import NeedsAllowances
from grader.sandbox.program.container_checks import ChangedWhileSuspended
from grader.sandbox.program.loading import LoadProblem, LoadSettings
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised

_MISSING_NAME_ERRORS = ("ImportError", "ModuleNotFoundError", "AttributeError")


@dataclass(frozen=True)
class Try:
    """The inputs for one run of a submission's checks."""

    submission: Submission
    settings: LoadSettings = field(default_factory=LoadSettings)
    stop_at_failure: bool = False
    stop_at_timeout: bool = False
    """Whether the first timeout uses up the submission's time, so that no later check is run."""
    overruns: Mapping[int, Cause] = field(default_factory=dict)
    """The hidden checks for which an earlier judge was killed. They count as lost."""


@dataclass(frozen=True)
class Scored:
    """The outcome of one finished run of a submission's checks: its result, and what was seen."""

    result: Result
    settings: LoadSettings
    """The settings with which the submission can be loaded again in the same way."""
    load_failure: Cause | None = None
    """The reason why the submission could not be loaded at all, if there is one."""
    was_cut_short: bool = False
    """Whether a top-level statement ran out of CPU time."""
    opened: Mapping[str, bool] = field(default_factory=dict)
    """The exercise's files that the program opened, and whether it overwrote each one.

    These are recorded only if the settings ask for that.
    """
    opened_by_suite: tuple[str, ...] = ()
    """The files outside their own folder that the hidden tests opened, relative to the course."""
    has_made_files: bool = False
    """Whether the hidden tests wrote files that the submission could not reach."""
    in_shared_host: Mapping[str, Check] = field(default_factory=dict)
    """The shared host's verdicts on the visible tests that the judge also ran, by `Check.test`."""

    @property
    def has_lost_points(self) -> bool:
        """Return whether the submission was run, and lost points or was stopped while loading.

        This is false for a submission that could not be run at all, as with a syntax error.
        """
        result = self.result
        return bool(self.load_failure) or (result.status == "graded" and not result.is_done)


@dataclass(frozen=True)
class Interrupted:
    """The outcome of a run of a submission's checks that was abandoned, and must be retried."""

    reason: Literal["check-overran", "changed-at-rest", "needs-allowances"]
    overruns: Mapping[int, Cause] = field(default_factory=dict)


def score(
    suite: Suite, attempt: Try, sandbox: Sandbox, on_time_out: Callable[[TimeOut], None]
) -> Scored | Interrupted:
    """Load the submission and run the checks. Raise GraderError if there is no score."""
    blank = suite.blank(sandbox)
    submission, settings = attempt.submission, attempt.settings
    name = submission.main.name
    skipped: list[Cause] = []  # Why each skipped top-level statement was stopped.

    def on_skip(problem: LoadProblem) -> None:
        assert isinstance(problem.cause, Cause)
        skipped.append(problem.cause)
        if problem.cause.outcome == "timeout":
            source = submission.modules.get(problem.file, submission.main)
            on_time_out(TimeOut(f"{source.name}, {source.place(problem.line)}", problem.cause))

    def on_check_time_out(time_out: TimeOut) -> None:
        if attempt.stop_at_timeout:
            program.spent = max(program.spent, program.limits.total_seconds)
        on_time_out(time_out)

    try:
        try:
            program = Program(
                submission,
                suite.exercise,
                sandbox,
                settings,
                suite.arrangements,
                on_skip=on_skip,
                is_for_checks=True,
            )
        except Stopped as stopped:
            fix = 'Move whatever is outside your functions under `if __name__ == "__main__":`.'
            message = f"While loading, {name} {stopped.cause.phrase}. {fix}"
            result = blank.without_a_run("stopped-loading", message, name)
            return Scored(
                replace(result, was_slow_to_load=_has_timeout([*skipped, stopped.cause])),
                settings,
                load_failure=stopped.cause,
                was_cut_short=_has_cpu_timeout(skipped),
                opened_by_suite=suite.files_opened(),
            )
        checks = run_checks(
            program, suite, attempt.overruns, attempt.stop_at_failure, on_check_time_out
        )
    except Rejected as rejected:
        return Scored(rejected.result(blank), settings, opened_by_suite=suite.files_opened())
    except (Uncrossable, NoScore) as refusal:
        kinds = set(map(type, Uncrossable.so_far))
        Uncrossable.so_far.clear()
        if NeedsAllowances in kinds:
            return Interrupted("needs-allowances")
        if ChangedWhileSuspended in kinds:
            return Interrupted("changed-at-rest")
        text = str(refusal) if isinstance(refusal, NoScore) else f"{name}: grading it {refusal}."
        raise NoScore(text) from None
    finally:
        sandbox.stop()
    result = _build_result(blank, program, checks)
    result = replace(result, was_slow_to_load=_has_timeout(skipped))
    if not result.is_done:
        sandbox.check_disk_space()
        _require_new_enough(program, checks)
    return Scored(
        result,
        program.settings,
        was_cut_short=_has_cpu_timeout(skipped),
        opened=program.opened,
        opened_by_suite=suite.files_opened(),
    )


def _has_timeout(causes: list[Cause]) -> bool:
    return any(cause.outcome == "timeout" for cause in causes)


def _has_cpu_timeout(causes: list[Cause]) -> bool:
    return any(cause.kind == "cpu" for cause in causes)


def _build_result(blank: Result, program: Program, checks: tuple[Check, ...]) -> Result:
    submission, exercise = program.submission, program.exercise
    result = replace(
        blank,
        file=submission.main.name,
        other_files=tuple(name for name in submission.used if name not in exercise.files),
        checks=checks,
        warnings=(*submission.warnings, *load_warnings(program)),
        location=next((each.location for each in submission.broken.values()), None),
        strain=program.strain,
        answer_cells=submission.main.layout.answers if submission.main.layout else (),
        time_used=program.time_used,
    )
    if program.missed_imports:
        from grader.judge.checks.notebook_tests import with_unlisted_packages

        result = with_unlisted_packages(result, program)
    if exercise.spec.isolation == "shared" or exercise.spec.visible_tests:
        from grader.judge.checks.tampering import signs_of_tampering

        return replace(result, reaches=signs_of_tampering(program))
    return result


def _require_new_enough(program: Program, checks: tuple[Check, ...]) -> None:
    """Raise NoScore if the program may have failed only because it needs a newer library."""
    raised = [each.cause.base for each in program.problems if isinstance(each.cause, Raised)]
    raised += [check.cause.name for check in checks if check.cause]
    if any(name in _MISSING_NAME_ERRORS for name in raised):
        for source in program.sources.values():
            if message := language_of(source).needs_newer(source):
                raise NoScore(message)
