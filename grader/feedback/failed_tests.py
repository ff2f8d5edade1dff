"""Runs failed visible tests again in a shared host, to show a student more about each failure.

A hidden test under `shown_tests` in exercise.yaml gets its verdict from the hidden suite. The host
of that suite has seen hidden inputs, so the text of the failure comes from the students' copy.
"""

from dataclasses import replace
from typing import Any

from grader.causes import Stopped, Uncrossable
from grader.course.bundles import visible_bundle
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.privacy import as_handed_out
from grader.course.submissions.model import Submission
from grader.host.listed_test import ListedTest
from grader.judge.checks.shared_tests import SharedTests
from grader.results import Attempt, Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.loading import LoadSettings
from grader.sandbox.program.program import Program

_MAX_TESTS_RUN = 3
_MAX_VALUE_LENGTH = 2000


def tests_to_explain(result: Result) -> list[int]:
    """Return the indexes of the first failed visible test, and of a few more that have no text."""
    failed = [
        number
        for number, check in enumerate(result.checks)
        if check.test and check.outcome not in ("passed", "skipped")
    ]
    without_text = [
        number
        for number in failed[1:]
        if not result.checks[number].assertion and result.checks[number].outcome != "timeout"
    ]
    return [*failed[:1], *without_text][:_MAX_TESTS_RUN]


def with_failures_explained(
    result: Result,
    submission: Submission,
    exercise: Exercise,
    sandbox: Sandbox,
    settings: LoadSettings,
) -> tuple[Check, ...]:
    """Return a result's checks, with the text and the last call of its failed visible tests.

    No outcome changes. A test that passes in this run, which has no earlier tests, gets neither.
    """
    public = as_handed_out(exercise.with_shown_copies())
    checks = list(result.checks)
    try:
        runner = SharedTests(
            Program(submission, public, sandbox, settings), visible_bundle(public), 0
        )
        for number in tests_to_explain(result):
            check = checks[number]
            again, attempt = run_for_last_call(runner, exercise.test_for_students(check.test))
            if again.outcome == check.outcome or again.assertion:
                assertion = check.assertion or again.assertion
                checks[number] = replace(check, attempt=attempt, assertion=assertion)
    except (Stopped, Uncrossable):
        Uncrossable.so_far.clear()
    finally:
        sandbox.stop()
    return tuple(checks)


def run_for_last_call(runner: SharedTests, test: ListedTest) -> tuple[Check, Attempt | None]:
    """Run a visible test, and return its check and the last call that it made of the program.

    There is no such call if it was of a method, or if its arguments cannot be written as literals.
    """
    call, actual = "", ""

    def note(message: list[Any]) -> None:
        nonlocal call, actual
        match message:
            case ["called", str(call)]:
                actual = "no answer"
            case ["ended", str(text)]:
                actual = text[:_MAX_VALUE_LENGTH]

    check = runner.watch(test, "calls", note)
    try:
        is_whole = "..." not in call and len(call) <= _MAX_VALUE_LENGTH
        return check, Attempt(Call.parse(call).text, "", actual) if is_whole else None
    except ValueError:
        return check, None
