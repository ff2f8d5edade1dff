"""The part of the summary of `grade batch` that is about `--try-longer`."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from grader.classroom.time_outs import (
    LongerRun,
    has_run_out_of_time,
    limits_to_set,
    time_out_causes,
)
from grader.errors import count_with_noun
from grader.points import rounded
from grader.reports.wording import points
from grader.results import Result


def lines(runs: Sequence[LongerRun], factor: int) -> Iterator[str]:
    """Yield the lines that say what each attempt did with limits `factor` times as long."""
    if not runs:
        yield ""
        yield "No work ran out of time, so nothing was tried with longer limits."
    for id, group in groupby(runs, key=lambda run: run.slow.mark.exercise):
        own = list(group)
        yield ""
        yield f"{id} with {factor} times the time ({len(own)}). No mark was changed by this."
        for run in own:
            yield from _run_lines(run, factor)
        if gaining := [run for run in own if run.gains_points]:
            path = own[0].slow.work.exercise.public / "exercise.yaml"
            yield "  To make all these scores count, set this and run the batch again:"
            yield f"    {_as_yaml(limits_to_set(gaining, factor))} under `limits` in {path}"


def _run_lines(run: LongerRun, factor: int) -> Iterator[str]:
    mark, result = run.slow.mark, run.result
    who = mark.student.label
    if run.slow.is_earlier:
        who += ", an earlier attempt"
    if result.score is None:
        yield f"  {who}: no score with longer limits. {result.message}"
        return
    now, then = (
        points(each.score or Fraction(0), result.max_score) for each in (mark.result, result)
    )
    if run.gains_points:
        yield f"  {who}: would score {then}, and has {now}."
    else:
        yield f"  {who}: gains nothing. It would score {then}."
    if run.gains_points or not has_run_out_of_time(result):
        yield f"    {_time_needed(run)}"
    if has_run_out_of_time(result):
        yield f"    {_still_too_slow(run)}"
    if run.gains_points:
        yield f"    To count it, set {_as_yaml(limits_to_set([run], factor))}."


def _time_needed(run: LongerRun) -> str:
    used, limits = run.result.time_used, run.limits
    needs = [f"{used.cpu:.1f} s of CPU time (limit {limits.cpu_seconds:g})"]
    if used.wait > limits.wait_seconds / 2:
        needs.append(f"{used.wait:.1f} s of waiting (limit {limits.wait_seconds:g})")
    return (
        f"It needed up to {' and '.join(needs)} for a check, "
        f"and {used.total:.1f} s in all (limit {limits.total_seconds:g})."
    )


def _still_too_slow(run: LongerRun) -> str:
    causes = time_out_causes(run.result)
    if not causes:
        return "It still ran out of time while it was loading."
    text = f"It still ran out of time in {count_with_noun(len(causes), 'check')}"
    first = causes[0]
    if first.limit:
        text += f", after {first.limit:g} s"
    if first.limit and first in time_out_causes(run.slow.mark.result):
        return f"{text}. That limit is the test's own: raise it in its `timeout` marker."
    return f"{text}."


def _as_yaml(limits: Mapping[str, float]) -> str:
    return " and ".join(f"`{name}: {value:g}`" for name, value in limits.items())


def as_json(runs: Sequence[LongerRun], factor: int) -> list[dict[str, Any]]:
    """Return the list that `--format json` prints as `time_outs`."""
    return [
        {
            "student_id": run.slow.mark.student.id,
            "exercise": run.slow.mark.exercise,
            "earlier_attempt": run.slow.is_earlier,
            "score": _score(run.slow.mark.result),
            "longer_score": _score(run.result),
            "max_score": rounded(run.result.max_score),
            "still_out_of_time": has_run_out_of_time(run.result),
            "used": {
                "cpu_seconds": round(run.result.time_used.cpu, 2),
                "wait_seconds": round(run.result.time_used.wait, 2),
                "total_seconds": round(run.result.time_used.total, 2),
            },
            "limits": limits_to_set([run], factor) if run.gains_points else {},
        }
        for run in runs
    ]


def _score(result: Result) -> float | None:
    return None if result.score is None else rounded(result.score, result.max_score)
