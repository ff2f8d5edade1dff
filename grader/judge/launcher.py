"""Starts a worker's judges, each with the suite in it and from the same state."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from grader.causes import Cause
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.model import Limits
from grader.errors import LastingError, NoScore
from grader.judge.stage import Stage
from grader.judge.supervision import Overrun, Pulse, in_new_judge
from grader.languages.base import Language
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import can_fork
from grader.submissions.model import Submission

if TYPE_CHECKING:
    from grader.feedback.practice import Practice
    from grader.hosts.listed import ListedTest
    from grader.judge import shared_suite, suite
    from grader.program.loading import Recipe
    from grader.program.scoring import Scored

    Suite = suite.Suite | shared_suite.SharedSuite

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    """What a worker is started with."""

    exercise: Exercise
    seed: int
    for_author: bool
    """The author's own programs are graded. The reference may lose points, and any patch of a
    library is refused, not only one that a submission meets."""
    practice: "Practice | None"
    """Data for feedback, in place of what the exercise has stored."""
    leave_out: tuple[Path, ...]
    """Paths inside the course's folder that are no part of it, such as a class's download."""
    collects_once: bool


class CollectEachTime(LastingError):
    """Importing the suite leaves open files or threads, which forked judges would share."""


class Launcher:
    def __init__(self, setup: Setup, sandbox: Sandbox) -> None:
        self.setup, self.exercise, self.sandbox = setup, setup.exercise, sandbox
        self.stage = Stage(self.exercise, Path(sandbox.judges_folder), setup.leave_out)
        self.pulse = Pulse()
        self.suite: Suite | None = None
        """Where it is collected once. Else each judge collects it."""
        sandbox.on_waiting = self.pulse.note_waiting

    def suite_calls(self) -> list[Call]:
        return self.in_judge_with_suite(self._record_calls)

    def _record_calls(self, suite: "Suite") -> list[Call]:
        return suite.calls_to_reference(self.sandbox, self.pulse)

    def score(
        self,
        submission: Submission,
        stop_at_failure: bool,
        practice: "Practice | None",
        recipe: "Recipe",
    ) -> "Scored":
        """If a check overruns, a new judge starts over, and counts that check as lost."""
        start_compiler(self.sandbox, submission.main.language, wait=True)
        overruns: dict[int, Cause] = {}
        while True:
            task = partial(self._run_suite, submission, recipe, overruns, stop_at_failure, practice)
            try:
                return self.in_judge(partial(self.with_suite, task))
            except Overrun as overrun:
                if overrun.check is not None:
                    overruns[overrun.check] = overrun.cause
                elif practice:
                    practice = None  # Feedback must not cost the score.
                else:
                    raise no_score_for(overrun) from None

    def _run_suite(
        self,
        submission: Submission,
        recipe: "Recipe",
        overruns: Mapping[int, Cause],
        stop_at_failure: bool,
        practice: "Practice | None",
        suite: "Suite",
    ) -> "Scored":
        """This runs in a judge."""
        sandbox = self.sandbox
        scored = suite.score(submission, sandbox, recipe, self.pulse, overruns, stop_at_failure)
        if practice and scored.awaits_feedback and not recipe.was_hurried:
            from grader.feedback.tutor import with_feedback

            result = with_feedback(scored, submission, self.exercise, sandbox, practice)
            return replace(scored, result=result, has_feedback=True)
        return scored

    def keep(self, suite: "Suite") -> None:
        """From now on, every judge is forked with this suite in it."""
        if suite.has_left_traces or self.stage.has_changed():
            raise CollectEachTime
        self.suite = suite
        for form in self.exercise.forms.values():
            work_out(form, form.terms, *map(form.only, form.parts))

    def with_suite(self, work: Callable[["Suite"], T]) -> T:
        if self.suite:
            return work(self.suite)
        exercise, seed = self.exercise, self.setup.seed
        if exercise.spec.isolation == "shared" or not exercise.suite:
            from grader.judge.shared_suite import SharedSuite

            return work(SharedSuite.collect(exercise, seed, self._visible_tests(), self.sandbox))
        from grader.judge.suite import collect

        return collect(self.stage, self._visible_tests(), seed, self.setup.for_author, work)

    def _visible_tests(self) -> "list[ListedTest]":
        if not self.exercise.spec.visible_tests:
            return []
        from grader.program.shared_tests import list_visible

        return list_visible(self.exercise, self.sandbox)

    def in_judge_with_suite(self, work: Callable[["Suite"], T]) -> T:
        try:
            return self.in_judge(partial(self.with_suite, work))
        except Overrun as overrun:
            raise no_score_for(overrun) from None

    def in_judge(self, task: Callable[[], T], limits: Limits | None = None) -> T:
        _ = self.sandbox.gaps  # The template's first message is for the worker to read.
        try:
            limits = limits if limits and self.suite else self.exercise.spec.limits
            return in_new_judge(partial(self._then_stop_host, task), self.pulse, limits)
        except Overrun:
            self.sandbox.recover()
            raise
        finally:
            self.stage.restore()

    def _then_stop_host(self, task: Callable[[], T]) -> T:
        try:
            return task()
        finally:
            self.sandbox.stop()


def start_compiler(sandbox: Sandbox, language: Language, wait: bool) -> None:
    """In the worker, so that it stays warm for every judge that is forked."""
    if can_fork() and (compiler := language.compiler()):
        sandbox.start_compiler(compiler, wait)


def work_out(*things: object) -> None:
    """Fill in their cached properties here, or each judge that is forked would do so again."""
    for thing in things:
        for name, member in vars(type(thing)).items():
            if isinstance(member, cached_property) and name not in vars(thing):
                with contextlib.suppress(Exception):  # A judge that needs it will meet that again.
                    getattr(thing, name)


def no_score_for(overrun: Overrun) -> NoScore:
    key = "memory_mb" if overrun.cause.outcome == "memory" else "total_seconds"
    return NoScore(
        f"The suite itself, outside its tests, went past the limit that `{key}` sets. "
        "Make it lighter, or raise that under `limits` in exercise.yaml."
    )
