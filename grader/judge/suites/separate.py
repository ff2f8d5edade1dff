"""A hidden suite that runs in the judge, while the submission runs in another process."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from grader.causes import Cause
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.host.listed_test import ListedTest
from grader.judge.checks.suite import Suite
from grader.results import Check
from grader.sandbox.base import Sandbox
from grader.sandbox.program.display import show_call
from grader.sandbox.program.program import load_author_program
from grader.sandbox.program.sessions import HiddenSession, PublicSession

if TYPE_CHECKING:  # The runner imports pytest, but the feedback for a handout imports this module.
    from grader.judge.suites.runner import HiddenTestRunner

_MAX_RECORDED_CALLS = 300
_MAX_CALL_LENGTH = 5000


class SeparateSuite(Suite):
    """A suite whose hidden tests run in the judge. `collecting.collect` creates it.

    The tests leave state behind, so each process runs them only once.
    """

    def __init__(
        self,
        exercise: Exercise,
        seed: int,
        visible: Sequence[ListedTest],
        runner: "HiddenTestRunner",
    ) -> None:
        checks, hidden = runner.plan(visible)
        super().__init__(exercise, seed, checks, visible, hidden)
        self.arrangements = runner.arrangements
        self._runner = runner

    def run_hidden(self, session: HiddenSession, overruns: Mapping[int, Cause]) -> Iterator[Check]:
        return self._runner.run_all(session, overruns)

    def passes(self, session: HiddenSession, number: int, seconds: float) -> bool:
        """Run the hidden test with this index again, and return whether the program passes it.

        Feedback uses this to try out small edits to the submission in the host.
        """
        return self._runner.passes(session, number, seconds)

    def files_opened(self) -> tuple[str, ...]:
        return tuple(sorted(self._runner.opened.names))

    def calls_to_reference(self, sandbox: Sandbox) -> list[Call]:
        calls: dict[Call, None] = {}

        def record(function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            if len(calls) < _MAX_RECORDED_CALLS:
                with contextlib.suppress(ValueError, RecursionError):
                    calls[Call.parse(show_call(function, args, kwargs, _MAX_CALL_LENGTH))] = None

        reference = load_author_program(self.exercise.reference, self.exercise, sandbox)
        session = HiddenSession(PublicSession(reference))
        session.on_call = record
        list(self.run_hidden(session, {}))
        return sorted(calls, key=lambda call: len(call.text))
