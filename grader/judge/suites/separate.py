"""A hidden suite that runs in the judge, apart from the submission."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from grader.causes import Cause
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.judge.checks.suite import Suite
from grader.results import Check
from grader.sandbox.base import Sandbox
from grader.sandbox.program.display import show_call
from grader.sandbox.program.program import load_own
from grader.sandbox.program.sessions import HiddenSession, PublicSession

if TYPE_CHECKING:  # These import pytest, which a handout does without.
    from grader.judge.heartbeat import Pulse
    from grader.judge.suites.plan import Plan
    from grader.judge.suites.runner import Runner

_MAX_RECORDED_CALLS = 300
_MAX_CALL_LENGTH = 5000


class SeparateSuite(Suite):
    """`collecting.collect` makes one. Its tests leave state behind, so a process runs it once."""

    def __init__(
        self, exercise: Exercise, seed: int, plan: "Plan", runner: "Runner", pulse: "Pulse"
    ) -> None:
        hidden = [test.listed for test in plan.tests]
        super().__init__(exercise, seed, plan.checks, plan.visible, hidden)
        self.arrangements = runner.arrangements
        self._tests, self._runner, self._pulse = plan.tests, runner, pulse

    def run_hidden(self, session: HiddenSession, overruns: Mapping[int, Cause]) -> Iterator[Check]:
        return self._runner.run_all(self._tests, self._pulse, overruns, session)

    def passes(self, session: HiddenSession, number: int, seconds: float) -> bool:
        """Run one hidden test again on the program in the host, and return whether it passes."""
        return self._runner.passes(self._tests[number], session, seconds)

    def files_opened(self) -> tuple[str, ...]:
        return tuple(sorted(self._runner.opened.names))

    def calls_to_reference(self, sandbox: Sandbox) -> list[Call]:
        calls: dict[Call, None] = {}

        def record(function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            if len(calls) < _MAX_RECORDED_CALLS:
                with contextlib.suppress(ValueError, RecursionError):
                    calls[Call.parse(show_call(function, args, kwargs, _MAX_CALL_LENGTH))] = None

        reference = load_own(self.exercise.reference, self.exercise, sandbox)
        session = HiddenSession(PublicSession(reference))
        session.witness = record
        list(self.run_hidden(session, {}))
        return sorted(calls, key=lambda call: len(call.text))
