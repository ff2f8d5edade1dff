"""Runs an example in doctest's form. The host runs each statement, and the judge compares."""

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
    session.begin()
    found, done = None, list[str]()
    try:
        for statement in example.statements:
            if not statement.options.get(doctest.SKIP):
                done.append(statement.source.strip())
                if found := _try(session, statement, is_first=len(done) == 1):
                    break
    except Stopped as stopped:
        found = stopped.cause, Attempt("", "", "no answer")
    session.end()
    if found is None:
        return check.passed()
    return check.lost(found[0], replace(found[1], call="; ".join(done)))


def _try(
    session: PublicSession, statement: doctest.Example, is_first: bool
) -> tuple[Cause, Attempt] | None:
    printed, said, raised = session.run_statement(statement.source, is_first)
    if is_as_written(statement, printed, said):
        return None
    expected = f"raises {statement.exc_msg}" if statement.exc_msg else statement.want
    attempt = Attempt("", expected.strip() or "no output", printed.strip() or "no output")
    if raised is None:
        return Cause("wrong-answer"), attempt
    attempt = replace(attempt, actual=f"raised {raised.summary}", traceback=raised.frames)
    return cause_of(session.program, Answer(Trial(), raised)), attempt


def is_as_written(statement: doctest.Example, printed: str, raised: str) -> bool:
    """`raised` is its exception in Python's words, or empty."""
    flags = sum(flag for flag, is_on in statement.options.items() if is_on)
    wanted, got = statement.want, printed + "\n" * (printed[-1:] not in ("", "\n"))
    if raised or statement.exc_msg:
        is_brief = bool(flags & doctest.IGNORE_EXCEPTION_DETAIL)
        wanted, got = (_exception(each or "", is_brief) for each in (statement.exc_msg, raised))
    # YAML drops the spaces that end a line.
    is_same = doctest.OutputChecker().check_output(wanted, re.sub(r"(?m) +$", "", got), flags)
    return is_same or bool(flags & doctest.SKIP)


def _exception(text: str, is_brief: bool) -> str:
    """Without its module, whose name depends on how the file was loaded."""
    text = re.sub(r"^(\w+\.)+", "", text)
    return f"{text.partition(':')[0].strip()}\n" if is_brief and text else text
