"""A worker collects the suite once, and then starts a new judge for everything that runs code.

No submission is ever loaded in the worker itself. So each judge starts from the same state, and
nothing that one submission does can reach the next.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from grader.course.calls import Call
from grader.course.catalogue import Course
from grader.errors import GraderError, LastingError, NoScore
from grader.judge import processes
from grader.judge.adviser import Adviser
from grader.judge.launcher import Launcher, Setup, no_score_for, start_compiler
from grader.judge.supervision import Overrun
from grader.languages.base import Language
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox
from grader.submissions.model import Submission

if TYPE_CHECKING:
    from grader.judge.launcher import Suite

T = TypeVar("T")


class Preview(NamedTuple):
    """A result whose score is final, and whose feedback is yet to come."""

    result: Result


def serve(pipe: Any, setup: Setup, core: int | None) -> None:
    """A worker's whole life: it does what the pipe asks, until None comes."""
    if core is not None:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, {core})
    _silence()
    tasks = [pipe.recv()]

    def answer_all(worker: "Worker") -> None:
        while task := tasks.pop():
            more = {"tell": pipe.send} if getattr(task, "keywords", {}).get("tell") else {}
            pipe.send(processes.outcome_of(partial(task, worker, **more)))
            tasks.append(pipe.recv())

    failure = processes.outcome_of(lambda: _set_up(setup, tasks[0], answer_all))
    while failure is not None and tasks and tasks.pop():
        pipe.send(failure)
        tasks.append(pipe.recv())


def _silence() -> None:
    """A suite may write straight to the descriptors, and the report must stay clean."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1) if os.environ.get("PLYGRADE_DEBUG") else (0, 1, 2):
        os.dup2(null, descriptor)


def _set_up(setup: Setup, first_task: Any, work: Callable[["Worker"], None]) -> None:
    exercise = setup.exercise
    if sys.flags.hash_randomization or sys.flags.optimize:
        raise LastingError("Python is running with -E, -I, -O or -R. Start it without them.")
    # The sandbox and a compiler start up in the background, while pytest is imported.
    with open_sandbox(Course(exercise.root).private_folders, exercise.needs) as sandbox:
        if first := getattr(first_task, "keywords", {}).get("submission"):
            with contextlib.suppress(GraderError):
                start_compiler(sandbox, first.main.language, wait=False)
        launcher = Launcher(setup, sandbox)
        with contextlib.closing(Worker(launcher)) as worker:

            def work_with(suite: "Suite") -> None:
                launcher.keep(suite)
                work(worker)

            launcher.with_suite(work_with) if setup.collects_once else work(worker)


class Worker:
    """Its methods are the tasks that a worker can be given."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher, self._adviser = launcher, Adviser(launcher)
        self._rival: Sandbox | None = None
        """For the second player of a game."""
        self._reference_faults: dict[Language, str] = {}

    def grade(
        self,
        submission: Submission,
        with_feedback: bool,
        stop_at_failure: bool = False,
        with_lines: bool = False,
        tell: Callable[["Preview"], None] | None = None,
    ) -> Result:
        """`tell` gets the score of a submission that has lost points, ahead of any feedback."""
        from grader.program.scoring import with_patience

        language = submission.main.language
        # Where the reference and the practice data are in order, one judge can do both steps.
        is_ready = self._reference_faults.get(language) == "" and self._launcher.suite
        at_once = self._adviser.practice if with_feedback and is_ready else None
        scored = with_patience(partial(self._launcher.score, submission, stop_at_failure, at_once))
        if scored.has_lost_points and not self._launcher.setup.for_author:
            self._require_right_reference(language)
        result = scored.result
        if tell and scored.has_lost_points:
            tell(Preview(result))
        if with_feedback and scored.awaits_feedback:
            result = self._adviser.with_feedback(submission, scored)
        if with_lines and scored.has_lost_points and not scored.load_failure:
            result = self._adviser.with_suspect(submission, scored.recipe, result)
        return self._adviser.screened(result, submission)

    def referee(
        self,
        game: Callable[[Sequence[Sandbox], Callable[[], None]], T],
        languages: Sequence[Language | None],
    ) -> T:
        """Run games in a new judge. It gets a sandbox for each side, and a call for each move."""
        if self._rival is None:
            private = Course(self._launcher.exercise.root).private_folders
            self._rival = open_sandbox(private, self._launcher.exercise.needs)
            self._rival.on_waiting = self._launcher.pulse.note_waiting
        sandboxes = self._launcher.sandbox, self._rival
        for sandbox, language in zip(sandboxes, languages, strict=True):
            _ = sandbox.gaps
            if language:
                start_compiler(sandbox, language, wait=True)
        try:
            return self._launcher.in_judge(partial(game, sandboxes, self._launcher.pulse.begin))
        except Overrun as overrun:
            self._rival.recover()
            raise no_score_for(overrun) from None

    def close(self) -> None:
        if self._rival:
            self._rival.close()

    def files_opened(self, submission: Submission) -> dict[str, bool]:
        from grader.program.loading import Recipe

        recipe = Recipe(is_patient=True, opened={})
        return self._launcher.score(submission, False, None, recipe).recipe.opened or {}

    def blank(self) -> Result:
        suite = self._launcher.suite
        return self._blank(suite) if suite else self._launcher.in_judge_with_suite(self._blank)

    def _blank(self, suite: "Suite") -> Result:
        return suite.blank(self._launcher.sandbox)

    def suite_calls(self) -> list[Call]:
        return self._launcher.suite_calls()

    def _require_right_reference(self, language: Language) -> None:
        """A point that the reference loses too is lost to the suite or to a limit of ours."""
        from grader.judge import reference_check
        from grader.program.scoring import with_patience

        if language not in self._reference_faults:
            self._reference_faults[language] = reference_check.fault(
                self._launcher.exercise.written_in(language),
                (
                    self._launcher.setup.seed,
                    self._launcher.stage.digests(),
                    self._launcher.sandbox.gaps,
                ),
                lambda reference: with_patience(
                    partial(self._launcher.score, reference, True, None)
                ),
            )
        if fault := self._reference_faults[language]:
            raise NoScore(fault)
