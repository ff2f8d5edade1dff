"""Runs an example that is written as a doctest.

The host runs each statement, and the judge compares its output with the expected output.
"""

import doctest
import re
from dataclasses import replace

from grader.causes import Cause, Stopped
from grader.course.model import Example
from grader.judge.checks.explaining import cause_of
from grader.results import Attempt, Check
from grader.sandbox.program.answers import Answer, Trial
from grader.sandbox.program.sessions import PublicSession


def run_doctest(session: PublicSession, example: Example, check: Check) -> Check:
    """Run a doctest up to its first failure, and return the check with its outcome."""
    session.begin()
    failure = None
    sources: list[str] = []
    try:
        for statement in example.statements:
            if not statement.options.get(doctest.SKIP):
                sources.append(statement.source.strip())
                if failure := _run_statement(session, statement, is_first=len(sources) == 1):
                    break
    except Stopped as stopped:
        failure = stopped.cause, Attempt("", "", "no answer")
    session.end()
    if failure is None:
        return check.passed()
    cause, attempt = failure
    return check.lost(cause, replace(attempt, call="; ".join(sources)))


def _run_statement(
    session: PublicSession, statement: doctest.Example, is_first: bool
) -> tuple[Cause, Attempt] | None:
    """Run one statement of a doctest in the host, and return None if it behaves as expected.

    Otherwise return the reason for the failure, and the expected and actual output.
    """
    printed, error_text, raised = session.run_statement(statement.source, is_first)
    if matches_doctest(statement, printed, error_text):
        return None
    expected = f"raises {statement.exc_msg}" if statement.exc_msg else statement.want
    attempt = Attempt("", expected.strip() or "no output", printed.strip() or "no output")
    if raised is None:
        return Cause("wrong-answer"), attempt
    attempt = replace(
        attempt, actual=f"raised {raised.summary}", traceback=raised.frames, exception=raised.type
    )
    return cause_of(session.program, Answer(Trial(), raised)), attempt


def matches_doctest(statement: doctest.Example, printed: str, raised: str) -> bool:
    """Return whether a statement's output or exception is what the doctest expects.

    `raised` is the exception as Python prints it, or "" if there was none.
    """
    flags = sum(flag for flag, is_on in statement.options.items() if is_on)
    wanted, got = statement.want, printed
    if got and not got.endswith("\n"):
        got += "\n"
    if raised or statement.exc_msg:
        ignores_detail = bool(flags & doctest.IGNORE_EXCEPTION_DETAIL)
        wanted = _normalize_exception(statement.exc_msg or "", ignores_detail)
        got = _normalize_exception(raised, ignores_detail)
    # Trailing spaces are ignored, because YAML drops them from the expected output.
    is_same = doctest.OutputChecker().check_output(wanted, re.sub(r"(?m) +$", "", got), flags)
    return is_same or bool(flags & doctest.SKIP)


def _normalize_exception(text: str, ignores_detail: bool) -> str:
    """Remove the module from an exception's text, and its message if `ignores_detail` is true.

    The module's name depends on how the student's file was loaded.
    """
    text = re.sub(r"^(\w+\.)+", "", text)
    return f"{text.partition(':')[0].strip()}\n" if ignores_detail and text else text
