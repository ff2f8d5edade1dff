"""A result as the JSON that the store keeps, and back."""

import json
from dataclasses import asdict, replace
from typing import Any

from grader.results import (
    Attempt,
    Board,
    Check,
    Counterexample,
    Diagnosis,
    Frame,
    Result,
    Sticks,
    Tree,
    TreeNode,
)

_PICTURES = {"count": Sticks, "cells": Board, "root": Tree, "player": TreeNode}
_MOST_PRINTED = 2000
"""No report shows more."""


def to_record(result: Result) -> str:
    """It holds what the submission did. Names, weights and hints come from the exercise."""
    found = result.counterexample
    record = {
        "status": result.status,
        "file": result.file,
        "message": result.message,
        "location": result.location and vars(result.location),
        "checks": [
            [check.outcome, check.cause, _from_attempt(check.attempt), check.assertion]
            for check in result.checks
        ],
        "warnings": result.warnings,
        "counterexample": found
        and [
            _from_attempt(found.attempt),
            found.cause,
            found.before,
            found.drawing and asdict(found.drawing),
        ],
        "diagnosis": result.diagnosis and vars(result.diagnosis),
    }
    return json.dumps(record, separators=(",", ":"))


def _checks(rows: list[Any], is_graded: bool, blank: Result) -> tuple[Check, ...]:
    return tuple(
        replace(
            check,
            outcome=outcome,
            cause=cause,
            attempt=attempt and _to_attempt(*attempt),
            assertion=assertion,
            hint=check.hint if is_graded else "",
        )
        for check, (outcome, cause, attempt, assertion) in zip(blank.checks, rows, strict=True)
    )


def from_record(text: str, blank: Result, known: dict[str, tuple[Check, ...]]) -> Result:
    """Many students have the same outcomes. Through `known`, they share one copy of them."""
    record = json.loads(text)
    key = json.dumps([record["status"], record["checks"]])
    if key not in known:
        known[key] = _checks(record["checks"], record["status"] == "graded", blank)
    checks = known[key]
    result = replace(
        blank,
        status=record["status"],
        file=record["file"],
        message=record["message"],
        location=record["location"] and Frame(**record["location"]),
        checks=checks,
        warnings=tuple(record["warnings"]),
    )
    if result.full_marks:  # Only checks worth nothing can have failed.
        return result
    return replace(
        result,
        counterexample=record["counterexample"] and _to_counterexample(*record["counterexample"]),
        diagnosis=record["diagnosis"] and Diagnosis(**record["diagnosis"]),
    )


def _from_attempt(attempt: Attempt | None) -> list[Any] | None:
    if attempt is None:
        return None
    frames = [vars(frame) for frame in attempt.traceback]
    printed = attempt.printed[-_MOST_PRINTED:]
    return [attempt.call, attempt.expected, attempt.actual, frames, printed]


def _to_attempt(call: str, expected: str, actual: str, frames: list[Any], printed: str) -> Attempt:
    return Attempt(call, expected, actual, tuple(Frame(**frame) for frame in frames), printed)


def _to_counterexample(attempt: Any, cause: str, before: list[str], drawing: Any) -> Counterexample:
    return Counterexample(_to_attempt(*attempt), cause, tuple(before), _to_picture(drawing))


def _to_picture(data: Any) -> Any:
    """A drawing, or any part of one. Its fields tell what it is."""
    if isinstance(data, list):
        return tuple(map(_to_picture, data))
    if not isinstance(data, dict):
        return data
    kind = next(kind for field, kind in _PICTURES.items() if field in data)
    return kind(**{field: _to_picture(value) for field, value in data.items()})
