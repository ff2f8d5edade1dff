"""Starts a worker's judges, each with the suite in it and from the same state."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from grader.cache import warm_caches
from grader.course.calls import Call
from grader.course.languages.base import Language
from grader.course.model import Limits
from grader.course.suite_files import reachable_files, suite_files
from grader.errors import NoScore
from grader.judge import scoring
from grader.judge.checks.suite import Suite
from grader.judge.heartbeat import Pulse
from grader.judge.scoring import Interrupted, Scored, Try
from grader.judge.suites.suite_copy import Stage
from grader.judge.workers.jobs import CollectEachTime, Setup
from grader.judge.workers.supervision import JudgeProcess, Overrun
from grader.results import Result, TimeOut
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import can_fork

if TYPE_CHECKING:
    from grader.host.listed_test import ListedTest

T = TypeVar("T")


class Launcher:
    def __init__(self, setup: Setup, sandbox: Sandbox) -> None:
        self.setup, self.exercise, self.sandbox = setup, setup.exercise, sandbox
        if setup.opened is None:
            files = reachable_files(self.exercise, setup.leave_out)
        else:
            files = suite_files(self.exercise, setup.opened, setup.leave_out)
        self.stage = Stage(self.exercise, Path(sandbox.judges_folder), files)
        self.pulse = Pulse()
        self.suite: Suite | None = None
        """Where it is collected once. Else each judge collects it."""
        self._judge: JudgeProcess | None = None
        """There is one at a time."""
        sandbox.on_waiting = self.pulse.note_waiting

    def blank(self) -> Result:
        return self._blank(self.suite) if self.suite else self.in_judge_with_suite(self._blank)

    def _blank(self, suite: Suite) -> Result:
        return suite.blank(self.sandbox)

    def suite_calls(self) -> list[Call]:
        return self.in_judge_with_suite(self._record_calls)

    def _record_calls(self, suite: Suite) -> list[Call]:
        return suite.calls_to_reference(self.sandbox)

    def score(
        self, attempt: Try, on_time_out: Callable[[TimeOut], None], inherited: Sequence[object] = ()
    ) -> Scored | Interrupted:
        """Load the submission and run its checks, in a new judge.

        If points are lost, that judge waits for `in_last_judge`, whose task may refer to the
        `inherited` objects. A new one would add a quarter to the time for a wrong program.
        """
        start_compiler(self.sandbox, attempt.submission.main.language, wait=True)
        task = partial(self._score, attempt)
        inherited = [self.sandbox, self.exercise, attempt.submission, *inherited]
        try:
            self._start(task, inherited if can_fork() else ())
            scored: Scored | Interrupted = self._outcome(self.exercise.spec.limits, on_time_out)
            if not (can_fork() and isinstance(scored, Scored) and scored.has_lost_points):
                self.end_judge()
        except Overrun as overrun:
            if overrun.check is None:
                raise no_score_for(overrun) from None
            return Interrupted("check-overran", {overrun.check: overrun.cause})
        finally:
            if has_made_files := self.stage.has_changed():
                self.end_judge()
                self.stage.restore()
        if has_made_files and isinstance(scored, Scored):
            return replace(scored, has_made_files=True)
        return scored

    def _score(self, attempt: Try) -> Scored | Interrupted:
        with self.open_suite() as suite:
            return scoring.score(attempt, suite, self.sandbox, self.pulse.tell)

    def keep(self, suite: Suite) -> None:
        """From now on, every judge is forked with this suite in it."""
        if not suite.can_be_forked or self.stage.has_changed():
            raise CollectEachTime
        self.suite = suite
        for form in self.exercise.forms.values():
            warm_caches(form, form.terms, *map(form.only, form.parts))

    @contextlib.contextmanager
    def open_suite(self) -> Iterator[Suite]:
        """Collect the suite in this process, unless the worker has done that already."""
        exercise, seed = self.exercise, self.setup.seed
        if self.suite:
            yield self.suite
        elif exercise.spec.isolation == "shared" or not exercise.suite:
            from grader.judge.suites.shared import SharedSuite

            yield SharedSuite(exercise, seed, self._visible_tests(), self.sandbox)
        else:
            from grader.judge.suites.collecting import collect

            visible, is_strict = self._visible_tests(), self.setup.for_author
            with collect(self.stage, visible, seed, is_strict, self.pulse) as suite:
                yield suite

    def _with_suite(self, work: Callable[[Suite], T]) -> T:
        with self.open_suite() as suite:
            return work(suite)

    def _visible_tests(self) -> "list[ListedTest]":
        if self.exercise.is_visible_part or not self.exercise.spec.visible_tests:
            return []
        from grader.judge.checks.shared_tests import list_visible

        return list_visible(self.exercise, self.sandbox)

    def in_judge_with_suite(self, work: Callable[[Suite], T], limits: Limits | None = None) -> T:
        return self.in_judge(partial(self._with_suite, work), limits)

    def in_judge(self, task: Callable[[], T], limits: Limits | None = None) -> T:
        """In a new judge. Raises NoScore if that passes its limits."""
        self._start(task)
        return cast(T, self._finish(limits if limits and self.suite else self.exercise.spec.limits))

    def in_last_judge(self, task: Callable[[], T]) -> T:
        """The same, but in the judge that has just scored a submission, if that is still there."""
        if self._judge is None:
            return self.in_judge(task)
        self._judge.give(task)
        return cast(T, self._finish(self.exercise.spec.limits))

    def end_judge(self) -> None:
        judge, self._judge = self._judge, None
        if judge:
            judge.end()

    def _start(self, task: Callable[[], object], inherited: Sequence[object] = ()) -> None:
        self.end_judge()
        _ = self.sandbox.gaps  # The template's first message is for the worker to read.
        self._judge = JudgeProcess(task, self.pulse, self.sandbox, inherited)

    def _finish(self, limits: Limits) -> Any:
        try:
            return self._outcome(limits, lambda time_out: None)
        except Overrun as overrun:
            raise no_score_for(overrun) from None
        finally:
            self.end_judge()
            self.stage.restore()

    def _outcome(self, limits: Limits, on_time_out: Callable[[TimeOut], None]) -> Any:
        assert self._judge
        try:
            return self._judge.outcome(limits, on_time_out)
        except BaseException as error:
            self.end_judge()
            if isinstance(error, Overrun):
                self.sandbox.recover()
            raise


def start_compiler(sandbox: Sandbox, language: Language, wait: bool) -> None:
    """In the worker, so that it stays warm for every judge that is forked."""
    if can_fork() and (compiler := language.compiler()):
        sandbox.start_compiler(compiler, wait)


def no_score_for(overrun: Overrun) -> NoScore:
    key = "memory_mb" if overrun.cause.outcome == "memory" else "total_seconds"
    return NoScore(
        f"The suite itself, outside its tests, went past the limit that `{key}` sets. "
        "Make it lighter, or raise that under `limits` in exercise.yaml."
    )
