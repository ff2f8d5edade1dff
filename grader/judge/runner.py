"""Runs one hidden test. A pytest plugin: it keeps each failure, and renders none."""

import random
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

import pytest

from grader.errors import GraderError
from grader.games.counting import TooMuchWork
from grader.judge import verdicts
from grader.judge.authors import setting
from grader.judge.guard import Guard, Hung
from grader.judge.plan import Step
from grader.judge.program import Program, Trial
from grader.judge.raised import Raised
from grader.results import Check, Outcome
from grader.sandbox.host import Stopped

FAULTY_CHECK = "This check itself failed"


class Runner:
    def __init__(self) -> None:
        self._failures: list[tuple[str, BaseException]] = []
        self.guard = Guard()

    @pytest.hookimpl
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        if call.excinfo is not None:
            self._failures.append((call.when, call.excinfo.value))
        outcome: Any = "passed" if call.excinfo is None else "failed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def run(self, step: Step, following: pytest.Item | None, program: Program) -> Check:
        item = step.source
        assert isinstance(item, pytest.Item)
        if step.fresh_host:
            program.forget()
        if not program.alive:
            self.release_fixtures(item.session)  # They may hold objects of the host that is gone.
        self._failures.clear()
        program.begin(step.cpu_seconds)
        random.seed(f"{setting.seed}/{item.nodeid}")
        program.echo = "capsys" in getattr(item, "fixturenames", ())
        began = monotonic()
        try:
            if step.direct:
                self._call(step.direct, item.config.option.timeout)
            else:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except (pytest.exit.Exception, pytest.fail.Exception, Hung) as error:
            self._failures.append(("call", error))
        finally:
            self.guard.disarm()
            program.echo = False
        trial = program.end()
        for _, failure in self._failures:
            if isinstance(failure, GraderError):
                raise failure
            if isinstance(failure, Hung):
                program.spent += monotonic() - began
        return self._conclude(step.check, program, trial)

    def _call(self, test: Callable[[], object], seconds: float) -> None:
        self.guard.start(seconds)
        try:
            test()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._failures.append(("call", error))

    def release_fixtures(self, session: pytest.Session) -> None:
        try:
            session._setupstate.teardown_exact(None)
        except (Exception, Stopped, pytest.fail.Exception):
            return  # A fixture that cannot be torn down belongs to no check any more.

    def _conclude(self, check: Check, program: Program, trial: Trial) -> Check:
        # A fault while tearing down says nothing about the answers.
        failures = [each for each in self._failures if each[0] != "teardown" or _asserts(each[1])]
        if not failures and not trial.stopped:
            return replace(check, outcome="passed")
        phase, error = failures[0] if failures else ("call", trial.stopped)
        assert error is not None
        if isinstance(error, Stopped):
            trial.stopped = trial.stopped or error
        raised = Raised.of(error)
        outcome, cause = verdicts.explain(program, trial, raised)
        if not (trial.stopped or raised):
            outcome, cause = _own_failure(phase, error, trial) or (outcome, cause)
        attempt = verdicts.attempt_of(trial, raised)
        assertion = _assertion(error, program.exercise.private)
        return replace(check, outcome=outcome, cause=cause, attempt=attempt, assertion=assertion)


def _asserts(error: BaseException) -> bool:
    return isinstance(error, (AssertionError, pytest.fail.Exception))


def _own_failure(phase: str, error: BaseException, trial: Trial) -> tuple[Outcome, str] | None:
    """The verdict when the test's code, not the student's, did something other than assert."""
    kind = type(error).__name__
    if isinstance(error, TooMuchWork):
        return "failed", str(error)
    if isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception)):
        return "skipped", "This check skipped itself, so it earns nothing."
    if isinstance(error, Hung):
        return "timeout", "This check did not finish."
    if not trial.used and (phase == "setup" or not _asserts(error)):
        return "error", f"{FAULTY_CHECK} ({kind}), before it ran your code. Tell your teacher."
    if not _asserts(error) and not (trial.last and trial.last.value is None):
        return "failed", f"Your code gave an answer that the check could not use ({kind})."
    return None


def _assertion(error: BaseException, suite: Path) -> str:
    import linecache

    steps = [
        (Path(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    own = [(path, line) for path, line in steps if path.is_relative_to(suite)]
    lines = [f"{path.name}:{n}: {linecache.getline(str(path), n).strip()}" for path, n in own[-2:]]
    if not isinstance(error, Stopped):
        try:
            lines.append(f"{type(error).__name__}: {error}"[:1000].removesuffix(": "))
        except (Exception, Stopped):
            lines.append(type(error).__name__)
    return "\n".join(lines)
