"""A result as Gradescope's `results.json`."""

from dataclasses import replace
from typing import Any

from grader.reports import text, wording
from grader.reports.wording import safe
from grader.results import Check, Result, rounded

_PLAIN = {"output_format": "text"}


def to_data(result: Result, hidden: str) -> dict[str, Any]:
    """`hidden` says when students see the hidden checks. Until then the text leaves them out."""
    if result.score is None:  # Gradescope then shows a failed run, and no zero.
        return {"output": safe(f"The grader failed. Tell your teacher. {result.message}"), **_PLAIN}
    shown = result.for_student()
    if hidden != "visible":
        shown = replace(shown, checks=tuple(check for check in shown.checks if not check.hidden))
        shown = replace(shown, questions=())
    report = text.render(replace(shown, gaps=()), with_score=hidden == "visible")
    tests = [_test(check, hidden if check.hidden else "visible") for check in result.checks]
    tests += [
        _entry(f"Question: {reply.id}", reply, reply.outcome == "right", reply.outcome, hidden)
        for reply in result.questions
        if reply.max_score
    ]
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


def _test(check: Check, visibility: str) -> dict[str, Any]:
    return _entry(check.name, check, check.outcome == "passed", check.message, visibility)


def _entry(name: str, marked: Any, passed: bool, output: str, visibility: str) -> dict[str, Any]:
    return {
        "name": safe(name),
        "score": rounded(marked.score),
        "max_score": rounded(marked.max_score),
        "status": "passed" if passed else "failed",
        "output": safe(output),
        **_PLAIN,
        "visibility": visibility,
    }
