"""Runs the examples that are written as doctests.

The host runs each statement, and the judge compares its output with the expected output.
`host/doctest_output.py` decides which of the student's prints count.
"""

import doctest
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from grader.causes import Cause, Stopped
from grader.course.model import Example
from grader.host.doctest_output import NUMPY_ADVICE, PrintingJobs, as_written, numpy_difference
from grader.judge.checks.explaining import cause_of
from grader.results import Attempt, Check
from grader.sandbox.program.answers import Answer, Trial
from grader.sandbox.program.sessions import PublicSession, StatementRun


class DoctestRunner:
    """Runs one program's doctests. What one of them asks it to print can affect the others."""

    def __init__(self, session: PublicSession) -> None:
        self._session = session
        self._jobs = PrintingJobs()
        self._passed: list[tuple[int, Check, list[doctest.Example], list[StatementRun]]] = []

    def run(self, number: int, example: Example, check: Check) -> Check:
        """Run a doctest up to its first failure, and return the check with its outcome."""
        statements = example.statements_to_run
        runs: list[StatementRun] = []
        self._session.begin()
        try:
            for statement in statements:
                runs.append(self._session.run_statement(statement.source, is_first=not runs))
                if not is_right(statement, runs[-1], self._jobs):
                    return self._lost(check, statements[: len(runs)], runs[-1])
        except Stopped as stopped:
            return check.lost(stopped.cause, _attempt(statements[: len(runs) + 1], "no answer"))
        finally:
            self._session.end()
        self._passed.append((number, check, statements, runs))
        return check.passed()

    def lost_after_all(self) -> Iterator[tuple[int, Check]]:
        """Yield the number and the failed check of each doctest that should not have passed.

        Some of its output was taken for a debug print, and a later statement has shown that
        printing is that function's job.
        """
        for number, check, statements, runs in self._passed:
            for index, run in enumerate(runs):
                if not is_right(statements[index], run, self._jobs):
                    yield number, self._lost(check, statements[: index + 1], run)
                    break

    def _lost(
        self, check: Check, statements: Sequence[doctest.Example], run: StatementRun
    ) -> Check:
        """Return the failed check of a doctest. `run` is that of the last of `statements`."""
        if raised := run.raised:
            attempt = _attempt(statements, f"raised {raised.summary}")
            attempt = replace(attempt, traceback=raised.frames, exception=raised.type)
            return check.lost(cause_of(self._session.program, Answer(Trial(), raised)), attempt)
        failed = statements[-1]
        difference = numpy_difference(partial(_is_match, failed), failed.want, run.shown.text)
        cause = Cause("wrong-answer", advice=NUMPY_ADVICE.get(difference, ""))
        attempt = _attempt(statements, run.printed.strip("\n") or "no output")
        shown = run.shown.text
        if run.shown.printers and shown and shown.count("\n") == failed.want.count("\n"):
            # The student's prints are not what is wrong, so they are shown apart from the answer.
            attempt = replace(attempt, actual=shown.strip("\n"), printed=run.printed)
        return check.lost(cause, attempt)


def _attempt(statements: Sequence[doctest.Example], actual: str) -> Attempt:
    """Return the description of a doctest whose last statement has failed."""
    *earlier, failed = statements
    code = "\n".join(each.source.strip() for each in statements)
    expected = f"raises {failed.exc_msg}" if failed.exc_msg else failed.want
    attempt = Attempt(code, expected.strip("\n") or "no output", actual)
    if "\n" not in code:
        return attempt
    written = [*(as_written(each.source, each.want) for each in earlier), as_written(failed.source)]
    return replace(attempt, doctest="\n".join(written))


def is_right(statement: doctest.Example, run: StatementRun, jobs: PrintingJobs) -> bool:
    """Return whether a statement's output or exception is what the doctest expects."""
    if run.error_text or statement.exc_msg:
        ignores_detail = statement.options.get(doctest.IGNORE_EXCEPTION_DETAIL, False)
        wanted = _normalize_exception(statement.exc_msg or "", ignores_detail)
        return _is_match(statement, wanted, _normalize_exception(run.error_text, ignores_detail))
    return jobs.accepts(partial(_is_match, statement), statement.want, run.printed, run.shown)


def _is_match(statement: doctest.Example, wanted: str, got: str) -> bool:
    """Compare two texts as doctest does, under the statement's directives."""
    flags = sum(flag for flag, is_on in statement.options.items() if is_on)
    if got and not got.endswith("\n"):
        got += "\n"
    # Trailing spaces are ignored, because YAML drops them from the expected output.
    got = "\n".join(line.rstrip(" ") for line in got.split("\n"))
    return doctest.OutputChecker().check_output(wanted, got, flags)


def _normalize_exception(text: str, ignores_detail: bool) -> str:
    """Remove the module from an exception's text, and its message if `ignores_detail` is true.

    The module's name depends on how the student's file was loaded.
    """
    text = re.sub(r"^(\w+\.)+", "", text)
    return f"{text.partition(':')[0].strip()}\n" if ignores_detail and text else text
