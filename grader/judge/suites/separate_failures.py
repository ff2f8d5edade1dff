"""Why a hidden test failed: for the student without its inputs, and for the teacher with them."""

import ast
import linecache
import re
import traceback
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from grader.causes import Cause, Stopped, Uncrossable
from grader.games.counting import TooMuchWork
from grader.host.protocol.handles import builtin_base
from grader.host.protocol.proxies import is_handle
from grader.host.pytest_support.expected_values import expectation_in
from grader.host.pytest_support.outcomes import asserts, skips
from grader.judge.checks import explaining
from grader.results import Check
from grader.sandbox.program import uncallable
from grader.sandbox.program.answers import Answer, Trial
from grader.sandbox.program.display import show
from grader.sandbox.program.operators import NEVER_EQUAL, NO_OPERATOR, has_value
from grader.sandbox.program.raised import Raised
from grader.sandbox.program.sessions import HiddenSession


def conclude(
    check: Check,
    session: HiddenSession,
    trial: Trial,
    failures: Sequence[tuple[str, BaseException]],
    suite: Path,
) -> Check:
    """`failures` are the test's exceptions, each with its phase. `suite` holds its files."""
    phase, error = failures[0] if failures else ("call", Stopped(trial.cause or Cause("garbled")))
    raised, steps = Raised.of(error), steps_of(error, suite)
    lines = [linecache.getline(str(path), line).strip() for path, line in steps]
    if isinstance(error, Stopped):
        trial = replace(trial, cause=trial.cause or error.cause)
    elif not (raised or trial.cause):
        trial = replace(trial, cause=_missing(session, lines[-1] if lines else ""))
    answer, guard = Answer(trial, raised), trial.crossing.guard if trial.crossing else ""
    cause = explaining.cause_of(session.program, answer)
    if not (trial.cause or raised):
        cause = _own_failure(phase, error, trial, session) or cause
    told = [f"{path.name}:{n}: {text}" for (path, n), text in zip(steps, lines, strict=True)][-2:]
    if not isinstance(error, Stopped):
        told.append(f"{_summary(error)} ({guard}.)" if guard else _summary(error))
    attempt = explaining.last_attempt(session.program, answer)
    if not raised and (due := expectation_in(error)):
        expected = due.words + session.program.spell(show(due.value))
        if attempt and _is_last_call(due.subject, attempt.function):
            attempt = replace(attempt, expected=expected)
        else:
            told.append(f"expected {due.subject} to be {expected}")
    return check.lost(cause, attempt, "\n".join(told))


def _is_last_call(code: str, function: str) -> bool:
    """Whether the code is one call of that function, with nothing done to its value."""
    node = ast.parse(code, mode="eval").body
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == function


def steps_of(error: BaseException, suite: Path) -> list[tuple[Path, int]]:
    """The suite's own lines in a traceback."""
    steps = traceback.walk_tb(error.__traceback__)
    files = ((frame.f_code.co_filename, line) for frame, line in steps)
    return [(Path(file), line) for file, line in files if file.startswith(str(suite))]


def _missing(session: HiddenSession, line: str) -> Cause | None:
    """A class or constant is not called, so a test that lacks one fails in its own way."""
    exercise = session.program.exercise
    for name, module in product(re.findall(r"\w+", line), exercise.modules):
        imports, key = {f"{module}.{name}", f"{module}.*"}, exercise.key_of(module, name)
        is_the_students = name in exercise.terms.names and imports & exercise.terms.suite.dotted
        if is_the_students and not session.defines(key):
            return uncallable.undefined(key, session.program)
    return None


def _own_failure(
    phase: str, error: BaseException, trial: Trial, session: HiddenSession
) -> Cause | None:
    """The cause, when the test's code, not the student's, did something other than assert."""
    kind = builtin_base(error) if is_handle(error) else type(error).__name__
    if isinstance(error, TooMuchWork):
        return error.cause
    if skips(error):
        return Cause("check-skipped")
    if not trial.is_used and (phase == "setup" or not asserts(error)):
        return Cause("check-faulty", kind)
    if isinstance(error, MemoryError):
        return Cause("check-too-large", limit=session.program.limits.memory_mb)
    guard, value = trial.crossing.guard if trial.crossing else "", trial.last and trial.last.value
    if guard.startswith((NEVER_EQUAL, NO_OPERATOR)) and is_handle(value) and not has_value(value):
        return Cause("not-plain")
    if not asserts(error) and not (trial.last and trial.last.value is None):
        return Cause("unusable-answer", kind)
    return None


def _summary(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:1000].removesuffix(": ")
    except (Exception, Stopped, Uncrossable):
        Uncrossable.so_far.clear()
        return type(error).__name__
