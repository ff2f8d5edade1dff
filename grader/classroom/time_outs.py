"""`grade batch --try-longer`: shows how near the work that ran out of time came to finishing.

That work is graded again with longer time limits. Nothing that is found here is stored, and no mark
depends on it.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from grader.causes import Cause
from grader.classroom import digests
from grader.classroom.intake.model import ExerciseWork
from grader.classroom.marks import Mark
from grader.classroom.planning import BatchPlan
from grader.classroom.scores.grading import ExerciseResults
from grader.classroom.scores.reading import failure_result, with_result
from grader.course.catalogue import Course
from grader.course.languages.source import Rejected
from grader.course.model import MAX_SECONDS, Limits
from grader.errors import GraderError
from grader.feedback.grading import Grade
from grader.judge.entry import Judge
from grader.results import Result

TIME_LIMITS = ("cpu_seconds", "wait_seconds", "total_seconds")
_MARGIN = 2
"""A suggested limit is this many times what was used, so that the score is the same in each run."""


class SlowWork(NamedTuple):
    """An attempt that lost points, and ran out of time."""

    mark: Mark
    work: ExerciseWork
    is_earlier: bool
    """Whether the student has handed in other work since."""


@dataclass(frozen=True)
class LongerRun:
    """What one attempt did with longer time limits."""

    slow: SlowWork
    result: Result

    @property
    def limits(self) -> Limits:
        """The exercise's own limits."""
        return self.slow.work.exercise.spec.limits

    @property
    def gains_points(self) -> bool:
        return (self.result.score or 0) > (self.slow.mark.result.score or 0)


def time_out_causes(result: Result) -> list[Cause]:
    """Return the cause of each check that ran out of time, or was not run for lack of time."""
    causes = (check.cause for check in result.checks if check.cause)
    return [each for each in causes if each.outcome == "timeout" or each.kind == "out-of-time"]


def has_run_out_of_time(result: Result) -> bool:
    """Return whether a submission lost points, and met a time limit in a check or while loading."""
    has_lost_points = result.score is not None and bool(result.failures)
    return has_lost_points and (result.was_slow_to_load or bool(time_out_causes(result)))


def find_slow_work(plan: BatchPlan, results: Mapping[str, ExerciseResults]) -> list[SlowWork]:
    """Return the attempts that ran out of time and could count, exercise by exercise."""
    found: list[SlowWork] = []
    for id, works in plan.works.items():
        for (_, _, work), graded in zip(works, results[id].works, strict=True):
            attempts = [SlowWork(graded.latest, work, is_earlier=False)]
            if plan.policy.rules.attempts == "best":
                pairs = zip(graded.earlier, work.earlier, strict=False)  # They may be ungraded.
                attempts += (SlowWork(*pair, is_earlier=True) for pair in pairs)
            found += (each for each in attempts if has_run_out_of_time(each.mark.result))
    return found


@dataclass(frozen=True)
class LongerGrader:
    """Grades work again as the batch did, but with each time limit multiplied by `factor`."""

    course: Course
    seed: int
    jobs: int
    leave_out: Sequence[Path]
    factor: int

    def grade(
        self, slow_work: Sequence[SlowWork], on_progress: Callable[[], None]
    ) -> Iterator[LongerRun]:
        """Yield the outcome for each attempt. Those of one exercise must be next to each other."""
        for _, of_exercise in groupby(slow_work, key=lambda each: each.mark.exercise):
            yield from self._grade_exercise(list(of_exercise), on_progress)

    def _grade_exercise(
        self, slow_work: Sequence[SlowWork], on_progress: Callable[[], None]
    ) -> Iterator[LongerRun]:
        exercise = slow_work[0].work.exercise
        longer = exercise.with_spec(limits=exercise.spec.limits.scaled(self.factor))
        results: dict[int, Result | Exception] = {}
        sharing: dict[str, list[int]] = {}  # A team's members have the same submission.
        jobs: dict[str, Grade] = {}
        for index, (_, work, _) in enumerate(slow_work):
            try:
                submission = work.submission(work.files(self.course), self.course)
            except (Rejected, OSError) as error:  # The download has changed since it was graded.
                results[index] = GraderError(str(error))
                continue
            key = digests.of_submission(submission)
            jobs[key] = Grade(submission, with_feedback=False)
            sharing.setdefault(key, []).append(index)
        with Judge(longer, self.seed, self.jobs, leave_out=self.leave_out) as judge:
            for key, result in judge.run_all(jobs.items()):
                for index in sharing[key]:
                    results[index] = result
                    on_progress()
        for index, slow in enumerate(slow_work):
            found = results[index]
            if isinstance(found, Exception):
                found = failure_result(slow.mark.result, found)
            yield LongerRun(slow, with_result(slow.mark, found).result)


def limits_to_set(runs: Sequence[LongerRun], factor: int) -> dict[str, float]:
    """Return the limits that must rise for these runs of one exercise to count, with new values.

    `factor` is the one that they were run with.
    """
    limits = runs[0].limits
    longer = limits.scaled(factor)
    used = [run.result.time_used for run in runs]
    cpu = max(limits.cpu_seconds, _with_margin(max(each.cpu for each in used)))
    wait = max(limits.wait_seconds, _with_margin(max(each.wait for each in used)))
    needed = replace(limits, cpu_seconds=cpu, wait_seconds=wait)
    total = max(limits.total_seconds, *(_total_needed(run, needed, longer) for run in runs))
    needed = replace(needed, total_seconds=total)
    if needed == limits:  # The time went where it is not measured, so take what was seen to work.
        needed = longer
    values = {name: getattr(needed, name) for name in TIME_LIMITS}
    return {name: value for name, value in values.items() if value > getattr(limits, name)}


def _total_needed(run: LongerRun, needed: Limits, longer: Limits) -> float:
    """Return the `total_seconds` that a run needs, if each check has the limits in `needed`."""
    if any(cause.kind == "check-too-slow" for cause in time_out_causes(run.slow.mark.result)):
        return longer.total_seconds  # The time of a test's own code is not measured.
    # A check that never ends uses up its whole limit.
    whole_limits = {"cpu": needed.cpu_seconds, "waiting": needed.wait_seconds}
    endless = sum(whole_limits.get(cause.kind, 0) for cause in time_out_causes(run.result))
    return _with_margin(run.result.time_used.total + endless)


def _with_margin(seconds: float) -> float:
    """Return a limit for work that takes this long, in whole seconds or, below one, in tenths."""
    seconds = min(_MARGIN * seconds, MAX_SECONDS)
    return math.ceil(seconds) if seconds > 1 else math.ceil(10 * seconds) / 10
