"""Builds the record of a failed test that ran in the judge, from its exception and its calls."""

import ast
import linecache
import re
import traceback
from dataclasses import replace
from itertools import product
from pathlib import Path

from grader.causes import Cause, Stopped, Uncrossable
from grader.games.counting import TooMuchWork
from grader.host.protocol.proxies import is_proxy
from grader.host.protocol.references import builtin_base
from grader.host.pytest_support.expected_values import expectation_in
from grader.host.pytest_support.outcomes import RecordedError, ending_of
from grader.judge.checks.explaining import last_attempt
from grader.judge.checks.failures import FailedTest
from grader.sandbox.program import uncallable
from grader.sandbox.program.answers import Answer, Trial
from grader.sandbox.program.display import show
from grader.sandbox.program.operators import has_value
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised
from grader.sandbox.program.sessions import HiddenSession

_MAX_SUMMARY_LENGTH = 1000
_TRACEBACK_LINES = 2


def describe_failure(
    recorded: RecordedError | None, trial: Trial, session: HiddenSession, suite_root: Path
) -> FailedTest:
    """Return the record of a test that raised an exception, or in which the program gave no answer.

    `recorded` has the test's exception. It is None if the program timed out or crashed, and the
    test caught that. `trial` records what the program did during the test. `suite_root` is the
    folder that contains the suite's files.
    """
    phase, error = recorded or ("call", Stopped(trial.cause or Cause("garbled")))
    program = session.program
    raised = Raised.of(error)
    places = places_in_suite(error, suite_root)
    sources = [linecache.getline(str(path), line).strip() for path, line in places]
    if isinstance(error, Stopped):
        trial = replace(trial, cause=trial.cause or error.cause)
    elif sources and not (raised or trial.cause):
        trial = replace(trial, cause=_missing_name_cause(sources[-1], session))
    answer = Answer(trial, raised)

    details = [
        f"{path.name}:{line}: {source}"
        for (path, line), source in zip(places, sources, strict=True)
    ][-_TRACEBACK_LINES:]
    if not isinstance(error, Stopped):
        guard = trial.crossing.guard if trial.crossing else ""
        details.append(f"{_summary(error)} ({guard}.)" if guard else _summary(error))
    attempt = last_attempt(program, answer)
    if not raised and (expectation := expectation_in(error)):
        expected = expectation.prefix + program.spell(show(expectation.value))
        if attempt and _is_call_of(attempt.function, expectation.subject):
            attempt = replace(attempt, expected=expected)
        else:
            details.append(f"expected {expectation.subject} to be {expected}")

    return FailedTest(
        "raises" if raised else ending_of(error),
        _class_name(error),
        "\n".join(details),
        raised,
        _special_cause(phase, error, trial, program) if answer.returned else None,
        trial,
        attempt,
    )


def places_in_suite(error: BaseException, suite_root: Path) -> list[tuple[Path, int]]:
    """Return the file and line of each traceback entry that is in the suite's own code."""
    return [
        (Path(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(str(suite_root))
    ]


def _is_call_of(function: str, code: str) -> bool:
    """Return whether the code is just one call of the function, with nothing done to its value."""
    node = ast.parse(code, mode="eval").body
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == function


def _missing_name_cause(source_line: str, session: HiddenSession) -> Cause | None:
    """Return the reason for failure if a test's line uses a name that the student has not defined.

    Otherwise return None. A missing function is noticed when it is called. A missing class or
    constant can make a test fail with any error, so the names in the failing line are looked up.
    """
    exercise = session.program.exercise
    for name, module in product(re.findall(r"\w+", source_line), exercise.modules):
        key = exercise.key_of(module, name)
        is_imported = {f"{module}.{name}", f"{module}.*"} & exercise.facts.suite.dotted
        if name in exercise.facts.names and is_imported and not session.defines(key):
            return uncallable.undefined(key, session.program)
    return None


def _special_cause(
    phase: str, error: BaseException, trial: Trial, program: Program
) -> Cause | None:
    """Return a specific reason for an exception from the test's own code, or None if none applies.

    The reasons are that the program read too many values, that the test broke before it used the
    program, that the test ran out of memory, and that it got a custom object where it needs a plain
    value such as a number.
    """
    if isinstance(error, TooMuchWork):
        return error.cause
    if not trial.is_used and (phase == "setup" or ending_of(error) != "asserts"):
        return Cause("check-faulty", _class_name(error))
    if isinstance(error, MemoryError):
        return Cause("check-too-large", limit=program.limits.memory_mb)
    needed_plain_value = trial.crossing is not None and trial.crossing.needed_plain_value
    value = trial.last.value if trial.last else None
    if needed_plain_value and is_proxy(value) and not has_value(value):
        return Cause("not-plain")
    return None


def _class_name(error: BaseException) -> str:
    """Return a name for an exception's class that is safe to show to a student.

    The submission could name its own class after a hidden input, so such a class gets the name of
    its built-in base.
    """
    return builtin_base(error) if is_proxy(error) else type(error).__name__


def _summary(error: BaseException) -> str:
    """Return an exception's class and text. Getting the text may call the host, and so may fail."""
    try:
        return f"{type(error).__name__}: {error}"[:_MAX_SUMMARY_LENGTH].removesuffix(": ")
    except (Exception, Stopped, Uncrossable):
        Uncrossable.so_far.clear()
        return type(error).__name__
