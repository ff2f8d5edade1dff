"""Lays out a report as the data of Gradescope's `results.json`."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from grader.points import rounded, total
from grader.reports import text
from grader.reports.findings import ScoredItem, findings_of
from grader.reports.wording import safe, status_words
from grader.results import Result

_AS_PLAIN_TEXT = {"output_format": "text"}
_DECIMAL_PLACES = 4


def assignment_data(results: Sequence[Result], hidden: str) -> dict[str, Any]:
    """Return the data of `results.json` for an assignment, which has one result for each exercise.

    With several exercises, each test's name starts with its exercise. If any result has no score,
    only that result is reported. `hidden` is Gradescope's visibility for the hidden checks, such as
    "after_due_date".
    """
    parts = [to_data(result, hidden) for result in results]
    pairs = list(zip(results, parts, strict=True))
    for result, part in pairs:
        if result.score is None:
            return part
    if len(parts) == 1:
        return parts[0]
    tests = [
        test | {"name": f"{result.exercise}: {test['name']}"}
        for result, part in pairs
        for test in part["tests"]
    ]
    score = total(result.score or Fraction(0) for result in results)
    return parts[0] | {
        "score": rounded(score, total(result.max_score for result in results)),
        "output": "\n".join(part["output"] for part in parts),
        "tests": tests,
        "extra_data": {result.exercise: part["extra_data"] for result, part in pairs},
    }


def to_data(result: Result, hidden: str) -> dict[str, Any]:
    """Return the data of `results.json` for one exercise.

    `hidden` is Gradescope's visibility for the hidden checks, such as "after_due_date".
    """
    if result.score is None:  # Without a score, Gradescope shows a failed run and not a zero.
        message = f"{status_words(result)}. Tell your teacher. {result.message}"
        return {"output": safe(message), **_AS_PLAIN_TEXT}
    findings = findings_of(result)
    return {
        "score": rounded(result.score, result.max_score),
        "output": _visible_report(result, hidden),
        **_AS_PLAIN_TEXT,
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": _tests(findings.items, hidden),
        "extra_data": {"status": result.status, "limits": findings.limits_note},
    }


def _visible_report(result: Result, hidden: str) -> str:
    """Return the text report that Gradescope shows to a student as soon as grading ends.

    It omits the checks whose Gradescope visibility is not "visible". `hidden` is the visibility for
    hidden checks and for the lesson's questions. If anything is left out, then so are the score and
    the questions.
    """
    shown = result.for_student()
    checks = tuple(
        check
        for check in shown.checks
        if _visibility(check.visibility, check.hidden, hidden) == "visible"
    )
    has_all_checks = len(checks) == len(shown.checks)
    is_complete = has_all_checks and (hidden == "visible" or not shown.questions)
    questions = shown.questions if is_complete else ()
    shown = replace(shown, checks=checks, questions=questions, gaps=(), course="")
    return text.render(shown, with_score=is_complete)


def _visibility(own_visibility: str, is_hidden: bool, hidden: str) -> str:
    """Return Gradescope's visibility for a check. A visibility that the test itself sets wins."""
    if own_visibility:
        return own_visibility
    return hidden if is_hidden else "visible"


def _tests(items: Sequence[ScoredItem], hidden: str) -> list[dict[str, Any]]:
    """Return the "tests" list of `results.json`: the checks, and lesson questions with points."""
    # Round the running totals and not the single items, so that the items add up to the maximum.
    totals = accumulate((item.max_score for item in items), initial=Fraction(0))
    rounded_totals = [round(each, _DECIMAL_PLACES) for each in totals]
    tests = []
    for item, (before, after) in zip(items, pairwise(rounded_totals), strict=True):
        max_score = after - before
        share = item.score / item.max_score if item.max_score else Fraction(0)
        tests.append(
            {
                **{key: safe(value) for key, value in _texts(item, hidden).items()},
                "score": rounded(max_score * share),
                "max_score": rounded(max_score),
                "status": "passed" if item.has_passed else "failed",
                **_AS_PLAIN_TEXT,
            }
        )
    return tests


def _texts(item: ScoredItem, hidden: str) -> dict[str, str]:
    """Return the name, output, visibility and any number of one test in `results.json`."""
    if item.is_question:
        name, output = f"Question: {item.name}", item.outcome
    elif item.is_hidden:
        name, output = item.name, item.message
    else:
        name, output = item.name, f"{item.message}\n{item.assertion}".strip()
    visibility = _visibility(item.visibility, item.is_hidden, hidden)
    texts = {"name": name, "output": output, "visibility": visibility}
    if item.number:
        texts["number"] = item.number
    return texts
