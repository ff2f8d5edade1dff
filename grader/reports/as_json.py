"""Exports a result as JSON for other programs. docs/reference.md documents the fields."""

import json
from dataclasses import asdict
from typing import Any

from grader.points import rounded
from grader.reports import advice, wording
from grader.results import Attempt, Check, Counterexample, Difference, Frame, Reply, Result

SCHEMA = 1
"""The version of the JSON format."""
_MAX_PRINTED = 2000
_MAX_SOURCE_LINE = 500


def render(result: Result) -> str:
    return json.dumps(to_data(result), indent=2) + "\n"


def to_data(result: Result) -> dict[str, Any]:
    """Return the JSON report as a dictionary of plain values."""
    data: dict[str, Any] = {
        "schema": SCHEMA,
        "exercise": result.exercise,
        "status": result.status,
        "score": None if result.score is None else rounded(result.score, result.max_score),
        "max_score": rounded(result.max_score),
        "pending": None if result.pending is None else rounded(result.pending),
        "file": result.file or None,
        "other_files": list(result.other_files),
        "course": result.course or None,
        "message": result.message or wording.pending_note(result),
        "location": _frame(result.location) if result.location else None,
        "checks": [_check(check) for check in result.checks],
        "questions": [_reply(reply) for reply in result.questions],
        "counterexample": _counterexample(result.counterexample) if result.counterexample else None,
        "no_counterexample": advice.why_no_counterexample(result) or None,
        "diagnosis": asdict(result.diagnoses[0]) if result.diagnoses else None,
        "other_diagnoses": [asdict(each) for each in result.diagnoses[1:]],
        "suspect": _suspect(result),
        "warnings": list(result.warnings),
        "confinement": result.confinement,
        "isolation": result.isolation,
    }
    if result.reaches:
        data["reaches"] = list(result.reaches)
    if result.differences:
        data["differences"] = list(map(_difference, result.differences))
    return data


def _difference(found: Difference) -> dict[str, Any]:
    return {
        "separate": _check(found.separate),
        "shared": _check(found.shared),
        "cause": found.cause,
    }


def _check(check: Check) -> dict[str, Any]:
    data = {
        "name": check.name,
        "hidden": check.hidden,
        "outcome": check.outcome,
        "score": rounded(check.score),
        "max_score": rounded(check.max_score),
        "message": check.message,
    }
    if check.number:
        data["number"] = check.number
    if check.visibility:
        data["visibility"] = check.visibility
    if check.rests_on_shared_host:
        data["isolation"] = "shared"
    if check.match:
        data["match"] = asdict(check.match)
    if check.attempt:
        data["attempt"] = _attempt(check.attempt)
    if check.assertion:
        data["assertion"] = check.assertion
    return data


def _reply(reply: Reply) -> dict[str, Any]:
    return {
        "id": reply.id,
        "outcome": reply.outcome,
        "answer": list(reply.answer),
        "score": rounded(reply.score),
        "max_score": rounded(reply.max_score),
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    written = {"doctest": attempt.doctest} if attempt.doctest else {}
    return {
        "call": attempt.pasted,
        **written,
        "expected": attempt.expected,
        "actual": attempt.actual,
        "traceback": [_frame(frame) for frame in attempt.traceback],
        "printed": attempt.printed[-_MAX_PRINTED:],
    }


def _counterexample(found: Counterexample) -> dict[str, Any]:
    return {"call": found.call, "expected": found.attempt.expected, "actual": found.attempt.actual}


def _suspect(result: Result) -> dict[str, Any] | None:
    if not (suspect := result.suspect):
        return None
    data = {
        "file": suspect.file,
        "line": suspect.line,
        "place": suspect.place,
        "proven": suspect.certainty == "proven",
        "message": wording.suspect_message(result),
    }
    if suspect.fixed_source:
        data["fixed_source"] = suspect.fixed_source
    if suspect.diff:
        data["diff"] = suspect.diff
    return data


def _frame(frame: Frame) -> dict[str, Any]:
    data: dict[str, Any] = {
        "file": frame.file,
        "place": frame.place,
        "source": frame.source[:_MAX_SOURCE_LINE],
    }
    if frame.column is not None:
        data["column"] = frame.column + 1
    return data
