"""A worker collects the suite once, and then starts a new judge for everything that runs code.

No submission is ever loaded in the worker itself. So each judge starts from the same state, and
nothing that one submission does can reach the next.

The command imports this module only to start a worker, so the heavy imports come late.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from grader.course.catalogue import Course
from grader.errors import GraderError, LastingError, NoScore
from grader.judge.workers import jobs
from grader.judge.workers.jobs import Job, News, Setup
from grader.judge.workers.worker_process import WorkerProcess, stop_all
from grader.results import Progress
from grader.sandbox import processes
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox

if TYPE_CHECKING:
    from grader.judge.course_steps import CourseSteps
    from grader.judge.workers.launcher import Launcher


def serve(pipe: Any, setup: Setup, core: int | None) -> None:
    """A worker's whole life: it does the jobs that come through the pipe, until None comes."""
    if core is not None:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, {core})
    _silence()
    if not (request := pipe.recv()):
        return
    with contextlib.ExitStack() as stack:
        worker: Worker | None = None
        failure: object = None
        try:
            worker = _start_worker(setup, request[0], stack)
        except Exception as error:
            stack.close()
            # If the visible tests cannot be imported here, the judge has no verdict for any.
            has_no_verdicts = setup.exercise.is_visible_part and isinstance(error, NoScore)
            failure = {} if has_no_verdicts else processes.sendable(error)
        while request:
            job, wants_news = request
            on_progress = partial(_send_news, pipe) if wants_news else lambda progress: None
            try:
                answer = worker.do(job, on_progress) if worker else failure
            except Exception as error:
                answer = processes.sendable(error)
            pipe.send(answer)
            if worker:
                worker.rest()
            request = pipe.recv()


def _send_news(pipe: Any, progress: Progress) -> None:
    pipe.send(News(progress))


def _silence() -> None:
    """A suite may write straight to the descriptors, and the report must stay clean."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1) if os.environ.get("PLYGRADE_DEBUG") else (0, 1, 2):
        os.dup2(null, descriptor)


def _start_worker(setup: Setup, first_job: Job[Any], stack: contextlib.ExitStack) -> "Worker":
    """Open the sandbox and collect the suite. Closing `stack` closes them."""
    exercise = setup.exercise
    if sys.flags.hash_randomization or sys.flags.optimize:
        raise LastingError("Python is running with -E, -I, -O or -R. Start it without them.")
    # This comes first, so that it is a fork of a process that has no sandbox and no suite.
    visible_worker = _start_visible_worker(setup, stack)
    # The sandbox and a compiler start up in the background, while the rest is imported.
    private = Course(exercise.root).private_folders
    sandbox = stack.enter_context(open_sandbox(private, exercise.needs))
    from grader.judge.course_steps import CourseSteps
    from grader.judge.visible_tests import VisibleTests
    from grader.judge.workers.launcher import Launcher, start_compiler

    if isinstance(first_job, jobs.SubmissionJob):
        with contextlib.suppress(GraderError):
            start_compiler(sandbox, first_job.submission.main.language, wait=False)
    launcher = Launcher(setup, sandbox)
    steps = CourseSteps(launcher, VisibleTests(visible_worker) if visible_worker else None)
    worker = stack.enter_context(contextlib.closing(Worker(launcher, steps)))
    if setup.collects_once:
        launcher.keep(stack.enter_context(launcher.open_suite()))
    return worker


def _start_visible_worker(setup: Setup, stack: contextlib.ExitStack) -> WorkerProcess | None:
    """See `visible_tests.py`."""
    from grader.course.privacy import as_handed_out

    exercise, spec = setup.exercise, setup.exercise.spec
    if exercise.is_visible_part or spec.isolation == "shared" or not spec.visible_tests:
        return None
    part = as_handed_out(exercise).visible_part()
    worker = WorkerProcess(serve, Setup(part, 0, True, None, (), setup.collects_once), None)
    stack.callback(stop_all, [worker])
    return worker


class Worker:
    def __init__(self, launcher: "Launcher", steps: "CourseSteps") -> None:
        self._launcher, self._steps = launcher, steps
        self._rival: Sandbox | None = None
        """For the second player of a game."""

    def rest(self) -> None:
        """No judge lasts from one job to the next."""
        self._launcher.end_judge()

    def close(self) -> None:
        self.rest()
        self._steps.close()
        if self._rival:
            self._rival.close()

    def do(self, job: Job[Any], on_progress: Callable[[Progress], None]) -> Any:
        from grader.judge import visible_tests
        from grader.judge.retries import run_with_retries
        from grader.judge.scoring import Try
        from grader.sandbox.program.loading import LoadSettings

        launcher, steps = self._launcher, self._steps
        match job:
            case jobs.SubmissionJob():
                return job.run(steps, on_progress)
            case jobs.ListChecks():
                return launcher.blank()
            case jobs.ListSuiteCalls():
                return launcher.suite_calls()
            case jobs.ListFilesOpened(submission):
                settings = LoadSettings(is_patient=True, notes_opened=True)
                return dict(run_with_retries(Try(submission, settings), steps).opened)
            case jobs.WatchSuite():
                observed = steps.reference.observed
                outcomes = [(check.name, check.outcome) for check in observed.result.checks]
                return jobs.SuiteRun(observed.opened_by_suite, outcomes)
            case jobs.JudgeVisibleTests(attempt):
                return visible_tests.verdicts_of(attempt, steps.reference, steps)
            case jobs.Referee():
                return self._referee(job)
        raise TypeError(f"{job} is no job for a worker")

    def _referee(self, job: jobs.Referee[Any]) -> Any:
        from grader.judge.workers.launcher import start_compiler

        launcher = self._launcher
        if self._rival is None:
            private = Course(launcher.exercise.root).private_folders
            self._rival = open_sandbox(private, launcher.exercise.needs)
            self._rival.on_waiting = launcher.pulse.note_waiting
        sandboxes = launcher.sandbox, self._rival
        for sandbox, language in zip(sandboxes, job.languages, strict=True):
            _ = sandbox.gaps
            if language:
                start_compiler(sandbox, language, wait=True)
        try:
            return launcher.in_judge(partial(job.game, sandboxes, launcher.pulse.begin))
        except NoScore:
            self._rival.recover()
            raise
