"""A result as Gradescope's `results.json`."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from grader.points import rounded, total
from grader.reports import text, wording
from grader.reports.wording import safe
from grader.results import Check, Result

_PLAIN = {"output_format": "text"}


def of_assignment(results: Sequence[Result], hidden: str) -> dict[str, Any]:
    """With several exercises, each test's name starts with its own."""
    parts = [to_data(result, hidden) for result in results]
    if len(parts) == 1 or any("score" not in each for each in parts):
        return min(parts, key=lambda each: "score" in each)
    tests = [
        test | {"name": f"{result.exercise}: {test['name']}"}
        for result, part in zip(results, parts, strict=True)
        for test in part["tests"]
    ]
    score = total(result.score or Fraction(0) for result in results)
    return parts[0] | {
        "score": rounded(score, total(result.max_score for result in results)),
        "output": "\n".join(part["output"] for part in parts),
        "tests": tests,
        "extra_data": {r.exercise: p["extra_data"] for r, p in zip(results, parts, strict=True)},
    }


def to_data(result: Result, hidden: str) -> dict[str, Any]:
    """`hidden` says when students see the hidden checks. Until then the text leaves them out."""
    if result.score is None:  # Gradescope then shows a failed run, and no zero.
        said = f"{wording.status_words(result)}. Tell your teacher. {result.message}"
        return {"output": safe(said), **_PLAIN}
    shown = result.for_student()
    checks = tuple(check for check in shown.checks if _visibility(check, hidden) == "visible")
    is_whole = len(checks) == len(shown.checks) and (hidden == "visible" or not shown.questions)
    shown = replace(shown, checks=checks, questions=shown.questions * is_whole, gaps=(), course="")
    report = text.render(shown, with_score=is_whole)
    tests = _tests(result, hidden)
    return {
        "score": rounded(result.score, result.max_score),
        "output": report,
        **_PLAIN,
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"status": result.status, "limits": wording.limits_note(result)},
    }


def _visibility(check: Check, hidden: str) -> str:
    return check.visibility or (hidden if check.hidden else "visible")


def _tests(result: Result, hidden: str) -> list[dict[str, Any]]:
    rows = [
        (check.max_score, check.score, check.outcome == "passed", _about(check, hidden))
        for check in result.checks
    ]
    for reply in (reply for reply in result.questions if reply.max_score):
        about = {"name": f"Question: {reply.id}", "output": reply.outcome, "visibility": hidden}
        rows.append((reply.max_score, reply.score, reply.outcome == "right", about))
    # Each takes the rounding error of those before it, so that together they make the maximum.
    ends = [Fraction(0), *(round(end, 4) for end in accumulate(row[0] for row in rows))]
    return [
        {
            **{key: safe(value) for key, value in about.items()},
            "score": rounded((end - start) * score / (most or 1)),
            "max_score": rounded(end - start),
            "status": "passed" if passed else "failed",
            **_PLAIN,
        }
        for (most, score, passed, about), (start, end) in zip(rows, pairwise(ends), strict=True)
    ]


def _about(check: Check, hidden: str) -> dict[str, str]:
    output = check.message if check.hidden else f"{check.message}\n{check.assertion}".strip()
    about = {"name": check.name, "output": output, "visibility": _visibility(check, hidden)}
    return about | ({"number": check.number} if check.number else {})
