"""A result as the JSON that the store keeps, and back."""

import json
from dataclasses import replace
from fractions import Fraction

import msgspec

from grader.causes import Cause, Outcome
from grader.results import (
    Attempt,
    Board,
    Check,
    Counterexample,
    Diagnosis,
    Frame,
    Match,
    Obstacle,
    Practised,
    Result,
    Status,
    Sticks,
    Suspect,
    Tree,
)

_MOST_PRINTED = 2000
"""No report shows more."""


class _Finding(msgspec.Struct, array_like=True, frozen=True):
    outcome: Outcome
    cause: Cause | None
    attempt: Attempt | None
    assertion: str
    share: tuple[int, int] | None = None
    match: Match | None = None
    rests_on_shared_host: bool = False


class _Record(msgspec.Struct, omit_defaults=True):
    """What the submission did. Names, weights and hints come from the exercise."""

    status: Status
    file: str
    message: str
    location: Frame | None
    findings: tuple[_Finding, ...]
    warnings: tuple[str, ...]
    diagnosis: Diagnosis | None
    obstacle: Obstacle | None = None
    other_files: tuple[str, ...] = ()
    reaches: tuple[str, ...] = ()
    example: tuple[Attempt, Cause, tuple[str, ...]] | None = None
    drawing: tuple[Tree | None, Board | None, Sticks | None] = (None, None, None)
    needed_by: tuple[str, ...] = ()
    practised: Practised = ""
    other_diagnoses: tuple[Diagnosis, ...] = ()
    suspect: Suspect | None = None
    was_searched: bool = False
    """Whether a suspect line was looked for."""


Shared = dict[tuple[Status, tuple[_Finding, ...]], tuple[Check, ...]]
"""Many students have the same outcomes. Through this, they share one copy of them."""


def to_record(result: Result, with_lines: bool) -> str:
    findings = tuple(map(_finding, result.checks))
    record = _Record(
        result.status,
        result.file,
        result.message,
        result.location,
        findings,
        result.warnings,
        next(iter(result.diagnoses), None),
        result.obstacle,
        result.other_files,
        result.reaches,
        practised=result.practised,
        other_diagnoses=result.diagnoses[1:],
        suspect=result.suspect,
        was_searched=with_lines,
    )
    if found := result.counterexample:
        record.needed_by = found.needed_by
        record.example, drawn = (_cut(found.attempt), found.cause, found.before), found.drawing
        record.drawing = (
            drawn if isinstance(drawn, Tree) else None,
            drawn if isinstance(drawn, Board) else None,
            drawn if isinstance(drawn, Sticks) else None,
        )
    # A student's text may hold half of a surrogate pair, which only an escape can store.
    return json.dumps(msgspec.to_builtins(record), separators=(",", ":"))


def from_record(text: str, blank: Result, shared: Shared, needs_line: bool = False) -> Result:
    """Raises ValueError or MsgspecError if it is damaged, or lacks a search that is needed."""
    record = msgspec.convert(json.loads(text), _Record)
    if (key := (record.status, record.findings)) not in shared:
        shared[key] = tuple(
            _check(replace(check, hint=check.hint * (key[0] == "graded")), found)
            for check, found in zip(blank.checks, record.findings, strict=True)
        )
    result = replace(
        blank,
        status=record.status,
        file=record.file,
        other_files=record.other_files,
        reaches=record.reaches,
        message=record.message,
        obstacle=record.obstacle,
        location=record.location,
        checks=shared[key],
        warnings=record.warnings,
    )
    if result.full_marks:  # Only checks worth nothing can have failed.
        return result
    if needs_line and result.status == "graded" and not record.was_searched:
        raise ValueError("no suspect line was looked for")
    drawing = record.drawing[0] or record.drawing[1] or record.drawing[2]
    found = Counterexample(*record.example, drawing, record.needed_by) if record.example else None
    diagnoses = (record.diagnosis, *record.other_diagnoses) if record.diagnosis else ()
    result = replace(result, counterexample=found, practised=record.practised)
    return replace(result, diagnoses=diagnoses, suspect=record.suspect)


def _finding(check: Check) -> _Finding:
    share = None if check.share is None else check.share.as_integer_ratio()
    attempt = check.attempt and _cut(check.attempt)
    verdict = check.outcome, check.cause, attempt, check.assertion
    return _Finding(*verdict, share, check.match, check.rests_on_shared_host)


def _check(blank: Check, found: _Finding) -> Check:
    share = found.share and Fraction(*found.share)
    told = replace(blank, outcome=found.outcome, cause=found.cause, attempt=found.attempt)
    told = replace(told, assertion=found.assertion, share=share, match=found.match)
    return replace(told, rests_on_shared_host=found.rests_on_shared_host)


def _cut(attempt: Attempt) -> Attempt:
    return replace(attempt, printed=attempt.printed[-_MOST_PRINTED:])
