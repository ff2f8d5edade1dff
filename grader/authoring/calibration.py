"""Tries a newly adopted exercise, and fits its limits and its starter to what happens."""

import math
from collections.abc import Iterator
from dataclasses import replace

from grader.authoring.own_programs import grade_files
from grader.course.exercise import Exercise
from grader.course.model import Limits
from grader.course.workspace import save
from grader.errors import NoScore, UsageError

_PATIENCE = 15
"""The reference is tried with this many times the usual limits."""
_MARGIN = 5
"""A student may be this many times slower than the reference."""


def fit(exercise: Exercise, barer: Iterator[str]) -> list[str]:
    """What to tell the author. `barer` are starters to try if the one in place earns points."""
    patient = replace(exercise, spec=replace(exercise.spec, limits=_scaled(_PATIENCE)))
    try:
        (result,) = grade_files(patient, [exercise.reference])
        while grade_files(exercise, [exercise.starter])[0].score and (text := next(barer, "")):
            save(exercise.starter, text)
    except (NoScore, UsageError) as error:
        return [f"It does not work yet. {error}"]
    passed = len(result.checks) - len(result.failures)
    notes = [f"The solution passes {passed} of {len(result.checks)} checks."]
    if failed := result.failures:
        notes.append(f'It is not ready: "{failed[0].name}" fails. `grade verify` says why.')
    if (factor := math.ceil(result.strain * _PATIENCE * _MARGIN)) > 1 and result.all_passed:
        limits, path = _scaled(factor), exercise.public / "exercise.yaml"
        save(
            path,
            f"{path.read_text(encoding='utf-8')}\n"
            f"# Raised, so that a program {_MARGIN} times slower than the reference still passes.\n"
            f"limits:\n  cpu_seconds: {limits.cpu_seconds:g}\n"
            f"  wait_seconds: {limits.wait_seconds:g}\n  total_seconds: {limits.total_seconds:g}\n",
        )
        notes.append(f"It needs time, so a check may take {limits.cpu_seconds:g} s of CPU.")
    return notes


def _scaled(factor: int) -> Limits:
    usual = Limits()
    cpu, wait, total = usual.cpu_seconds, usual.wait_seconds, usual.total_seconds
    return Limits(factor * cpu, factor * wait, factor * total)
