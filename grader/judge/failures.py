"""Why a hidden test failed: for the student without its inputs, and for the teacher with them."""

import linecache
import re
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pytest

from grader.games.counting import TooMuchWork
from grader.judge import causes
from grader.judge.guard import Hung
from grader.program import explaining as verdicts
from grader.program.program import Program, Trial
from grader.program.raised import Raised
from grader.remote.handles import builtin_base
from grader.remote.proxies import is_handle
from grader.results import Check, Outcome
from grader.sandbox.host import Stopped

FAULTY_CHECK = "This check itself failed"
NEVER_EQUAL = "An object never equals a plain value here"
NO_OPERATOR = "An object has an operator here only if a class of the reference defines it"


def conclude(
    check: Check, program: Program, trial: Trial, failures: Sequence[tuple[str, BaseException]]
) -> Check:
    """`failures` are the test's exceptions, each with its phase."""
    phase, error = failures[0] if failures else ("call", trial.stopped)
    assert error is not None
    raised = Raised.of(error)
    places = lines_of(error, program.exercise.private)
    lines = [linecache.getline(str(path), line).strip() for path, line in places]
    if isinstance(error, Stopped):
        trial.stopped = trial.stopped or error
    elif not (raised or trial.stopped):
        trial.stopped = _missing(program, lines[-1] if lines else "")
    outcome, cause = verdicts.explain(program, trial, raised)
    if not (trial.stopped or raised):
        outcome, cause = _own_failure(phase, error, trial) or (outcome, cause)
    told = [f"{path.name}:{n}: {text}" for (path, n), text in zip(places, lines, strict=True)][-2:]
    if not isinstance(error, Stopped):
        told.append(_summary(error) + _refusal(trial.refused))
    attempt = verdicts.attempt_of(trial, raised)
    return replace(check, outcome=outcome, cause=cause, attempt=attempt, assertion="\n".join(told))


def asserts(error: BaseException) -> bool:
    return isinstance(error, (AssertionError, pytest.fail.Exception))


def lines_of(error: BaseException, suite: Path) -> list[tuple[Path, int]]:
    """The suite's own steps in a traceback."""
    steps = traceback.walk_tb(error.__traceback__)
    files = ((frame.f_code.co_filename, line) for frame, line in steps)
    return [(Path(file), line) for file, line in files if file.startswith(str(suite))]


def _missing(program: Program, line: str) -> Stopped | None:
    """A class or constant is not called, so a test that lacks one fails in its own way."""
    exercise = program.exercise
    for name in re.findall(r"\w+", line):
        if name in exercise.terms.names and not program.defines(name):
            imported = rf"\b{exercise.module}\.{name}\b|import\b[^=]*?(\*|\b{name}\b)"
            if re.search(imported, exercise.terms.suite):
                cause = causes.undefined(name, program.submission, exercise, program.problems)
                return Stopped("error", cause)
    return None


def _own_failure(phase: str, error: BaseException, trial: Trial) -> tuple[Outcome, str] | None:
    """The verdict when the test's code, not the student's, did something other than assert."""
    kind = builtin_base(error) if is_handle(error) else type(error).__name__
    if isinstance(error, TooMuchWork):
        return "failed", str(error)
    if isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception)):
        return "skipped", "This check skipped itself, so it earns nothing."
    if isinstance(error, Hung):
        return "timeout", "This check did not finish."
    if not trial.used and (phase == "setup" or not asserts(error)):
        return "error", f"{FAULTY_CHECK} ({kind}), before it ran your code. Tell your teacher."
    if not asserts(error) and not (trial.last and trial.last.value is None):
        return "failed", f"Your code gave an answer that the check could not use ({kind})."
    return None


def _summary(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:1000].removesuffix(": ")
    except (Exception, Stopped):
        return type(error).__name__


def _refusal(operator: str) -> str:
    if operator in ("__eq__", "__ne__"):
        return f" ({NEVER_EQUAL}: compare its attributes.)"
    return f" ({NO_OPERATOR}: {operator}.)" if operator else ""
