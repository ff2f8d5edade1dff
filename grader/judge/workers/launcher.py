"""Starts a worker's judges. Every judge has the suite, and starts from the same state."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from grader.cache import warm_caches
from grader.course.calls import Call
from grader.course.languages import language_of
from grader.course.languages.base import Language
from grader.course.model import Limits
from grader.course.suite_files import reachable_files, suite_files
from grader.errors import NoScore
from grader.judge import scoring
from grader.judge.checks.suite import Suite
from grader.judge.heartbeat import Heartbeat
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.suites.suite_copy import SuiteCopy
from grader.judge.workers.jobs import CollectEachTime, Setup
from grader.judge.workers.supervision import JudgeProcess, Overrun
from grader.results import Result, TimeOut
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import can_fork

if TYPE_CHECKING:
    from grader.host.listed_test import ListedTest

T = TypeVar("T")


class Launcher:
    """Runs tasks in judge processes, one judge at a time. Each worker has one launcher."""

    def __init__(self, setup: Setup, sandbox: Sandbox) -> None:
        self.setup = setup
        self.exercise = setup.exercise
        self.sandbox = sandbox
        if setup.opened is None:
            files = reachable_files(self.exercise, setup.leave_out)
        else:
            files = suite_files(self.exercise, setup.opened, setup.leave_out)
        self.suite_copy = SuiteCopy(self.exercise, Path(sandbox.judges_folder), files)
        self.heartbeat = Heartbeat()
        self._suite: Suite | None = None
        """The suite that the worker has collected, or None if each judge must collect it."""
        self._judge: JudgeProcess | None = None
        sandbox.on_waiting = self.heartbeat.note_waiting

    def collect_once(self, stack: contextlib.ExitStack) -> None:
        """Collect the suite in the worker, so that every judge inherits it until `stack` closes.

        Raise CollectEachTime if judges cannot safely share this suite.
        """
        suite = self._collect(stack)
        if not suite.can_be_forked or self.suite_copy.has_changed():
            raise CollectEachTime
        self._suite = suite
        for form in self.exercise.forms.values():
            warm_caches(form, form.facts, *map(form.only, form.parts))

    def blank(self) -> Result:
        """Return a result that lists every check with its points, before any has been run."""
        if self._suite:
            return self._suite.blank(self.sandbox)
        result: Result = self.run_with_suite(methodcaller("blank", self.sandbox))
        return result

    def suite_calls(self) -> list[Call]:
        """Run the hidden tests on the reference, and return the calls that they make to it.

        Only calls whose arguments can be written out as source text are included.
        """
        calls: list[Call] = self.run_with_suite(methodcaller("calls_to_reference", self.sandbox))
        return calls

    def score(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None], inherited: Sequence[object] = ()
    ) -> Scored | Interrupted:
        """Load the submission and run its checks, in a new judge.

        If points are lost, the judge stays alive to work out the feedback (see
        `run_in_last_judge`), because starting another would add a quarter to the time for a wrong
        program. The judge gets the `inherited` objects when it is forked, so that later task can
        use them without pickling them.
        """
        start_compiler(self.sandbox, language_of(attempt.submission.main), wait=True)
        arguments = attempt, self.sandbox, self.heartbeat.send_timeout
        task = partial(self._call_with_suite, scoring.score, arguments)
        inherited = [self.sandbox, self.exercise, attempt.submission, *inherited]
        try:
            self._start_judge(task, inherited if can_fork() else ())
            scored: Scored | Interrupted = self._wait(self.exercise.spec.limits, on_time_out)
            if not (can_fork() and isinstance(scored, Scored) and scored.has_lost_points):
                self.end_judge()
        except Overrun as overrun:
            if overrun.check is None:
                raise _no_score_for(overrun) from None
            return Interrupted("check-overran", {overrun.check: overrun.cause})
        finally:
            if has_made_files := self.suite_copy.has_changed():
                self.end_judge()
                self.suite_copy.restore()
        if has_made_files and isinstance(scored, Scored):
            return replace(scored, has_made_files=True)
        return scored

    def run_with_suite(
        self, function: Callable[..., T], *arguments: object, limits: Limits | None = None
    ) -> T:
        """Call `function(suite, *arguments)` in a new judge, and return its result.

        `limits` replaces the exercise's limits, unless the judge needs those to collect the suite.
        Raise NoScore if the judge exceeds its limits.
        """
        self._start_judge(partial(self._call_with_suite, function, arguments))
        return cast(T, self._finish(limits if self._suite else None))

    def run_in_new_judge(self, task: Callable[[], T]) -> T:
        """Run a task in a new judge. Raise NoScore if the judge exceeds its limits."""
        self._start_judge(task)
        return cast(T, self._finish())

    def run_in_last_judge(self, task: Callable[[], T]) -> T:
        """Run a task in the judge that has just scored a submission, or else in a new judge.

        Raise NoScore if the judge exceeds its limits.
        """
        if self._judge:
            self._judge.send_task(task)
        else:
            self._start_judge(task)
        return cast(T, self._finish())

    def end_judge(self) -> None:
        """End the current judge, if there is one."""
        judge, self._judge = self._judge, None
        if judge:
            judge.end()

    def _call_with_suite(self, function: Callable[..., T], arguments: Sequence[object]) -> T:
        """Call `function(suite, *arguments)` in this process, which is a judge."""
        with contextlib.ExitStack() as stack:
            return function(self._suite or self._collect(stack), *arguments)

    def _collect(self, stack: contextlib.ExitStack) -> Suite:
        """Collect the suite in this process. It can be used until `stack` closes."""
        exercise, seed = self.exercise, self.setup.seed
        if exercise.spec.is_notebook:
            from grader.judge.suites.notebook import NotebookSuite

            return NotebookSuite(exercise, seed)
        if exercise.spec.isolation == "shared" or not exercise.suite:
            from grader.judge.suites.shared import SharedSuite

            return SharedSuite(exercise, seed, self._visible_tests(), self.sandbox)
        from grader.judge.suites.collecting import collect

        visible = self._visible_tests()
        is_strict = self.setup.for_author
        return collect(self.suite_copy, visible, seed, is_strict, self.heartbeat, stack)

    def _visible_tests(self) -> "list[ListedTest]":
        if self.exercise.is_visible_part or not self.exercise.spec.visible_tests:
            return []
        from grader.judge.checks.shared_tests import list_visible_tests

        return list_visible_tests(self.exercise, self.sandbox)

    def _start_judge(self, task: Callable[[], object], inherited: Sequence[object] = ()) -> None:
        self.end_judge()
        # This reads the first message from the process that forks the hosts. That message must go
        # to the worker, and not to a judge.
        _ = self.sandbox.gaps
        self._judge = JudgeProcess(task, self.heartbeat, self.sandbox, inherited)

    def _finish(self, limits: Limits | None = None) -> Any:
        """Wait for the result of the judge's task, and then end the judge."""
        try:
            return self._wait(limits or self.exercise.spec.limits, lambda time_out: None)
        except Overrun as overrun:
            raise _no_score_for(overrun) from None
        finally:
            self.end_judge()
            self.suite_copy.restore()

    def _wait(self, limits: Limits, on_time_out: Callable[[TimeOut], None]) -> Any:
        """Wait for the result of the judge's task. End the judge only if the task fails."""
        assert self._judge
        try:
            return self._judge.wait_for_result(limits, on_time_out)
        except BaseException as error:
            self.end_judge()
            if isinstance(error, Overrun):
                self.sandbox.recover()
            raise


def start_compiler(sandbox: Sandbox, language: Language, wait: bool) -> None:
    """Start the language's compiler from the worker, so that all forked judges can reuse it.

    This does nothing for a language that needs no compiler. `wait` says whether to wait until the
    compiler is ready.
    """
    if can_fork() and (compiler := language.compiler()):
        sandbox.start_compiler(compiler, wait)


def _no_score_for(overrun: Overrun) -> NoScore:
    key = "memory_mb" if overrun.cause.outcome == "memory" else "total_seconds"
    return NoScore(
        f"Code in the suite, outside its tests, went past the limit that `{key}` sets. "
        "Make that code do less, or raise the limit under `limits` in exercise.yaml."
    )
