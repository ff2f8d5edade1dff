"""Chooses what a report says about the failures, so that one cause is told once."""

import re
from dataclasses import dataclass, replace

from grader.games.counting import TOO_MUCH
from grader.results import (
    EXAMPLES,
    PRINTS_INSTEAD,
    RETURNS_NONE,
    SCRIPT,
    WRONG_ANSWER,
    Attempt,
    Check,
    Picture,
    Result,
)


@dataclass(frozen=True)
class Exhibit:
    """A failing call, shown with expected and actual."""

    heading: str
    attempt: Attempt
    cause: str
    """Empty where the two values say it all."""
    drawing: Picture | None = None


def _first_example(result: Result) -> Check | None:
    return next((check for check in result.failures if check.attempt and not check.hidden), None)


def exhibits(result: Result) -> list[Exhibit]:
    """The first failing example, then the smallest failing input."""
    shown = []
    example, found = _first_example(result), result.counterexample
    if example and example.attempt and not (found and found.call == example.attempt.call):
        attempt, cause = example.attempt, example.cause
        if found and (result.diagnosis or _topic(cause) == _topic(found.cause)):
            attempt, cause = replace(attempt, traceback=(), printed=""), ""
        shown.append(Exhibit("First failing example", attempt, cause))
    if found:
        heading = "Shortest failing sequence" if found.before else "Smallest failing input"
        drawing = None if found.cause == PRINTS_INSTEAD else found.drawing
        shown.append(
            Exhibit(heading, replace(found.attempt, call=found.call), found.cause, drawing)
        )
    return [replace(each, cause="") if each.cause == WRONG_ANSWER else each for each in shown]


def other_causes(result: Result) -> list[str]:
    """What the exhibits and the diagnosis leave unsaid, each cause once."""
    example, found = _first_example(result), result.counterexample
    told = {WRONG_ANSWER, *(_topic(each.cause) for each in (example, found) if each)}
    causes = []
    for check in result.failures:
        # A script that calls a wrong function prints a wrong line. That is no second cause.
        follows = check.group == SCRIPT and example is not None and example.group == EXAMPLES
        is_symptom = result.diagnosis and check.cause.startswith(
            ("Your code raised", "Your code returned")
        )
        if not (follows or is_symptom or _topic(check.cause) in told):
            told.add(_topic(check.cause))
            causes.append(check.cause)
    return causes


def _topic(cause: str) -> str:
    """Causes are one if they are about the same line, returning None, or too much work."""
    if cause.startswith(TOO_MUCH):
        return TOO_MUCH
    if re.search("return(ed|s) (None|null)", cause):
        return RETURNS_NONE
    raised = re.match(r"Your code raised \w+ (at [^.]*)", cause)
    return raised[1] if raised else cause


def hints(result: Result) -> list[Check]:
    """The hidden checks whose hints are worth giving: none while a visible example fails."""
    example = _first_example(result)
    failed = [check for check in result.failures if check.hint and check.outcome != "skipped"]
    distinct = list({check.hint: check for check in failed}.values())
    if (example and example.group == EXAMPLES) or (result.diagnosis and len(distinct) > 1):
        return []
    return distinct[:1] if result.counterexample else distinct
