"""The main program of a worker, which collects the suite once and starts a judge for each task.

A worker never loads a submission itself. So every judge starts from the same state, and nothing
that one submission does can affect the next.

The `grade` command imports this module only to start a worker, so the slow imports are inside the
functions.
"""

import contextlib
import os
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from grader.course.catalogue import Course
from grader.course.languages import language_of
from grader.errors import GraderError, NoScore, PermanentError
from grader.judge.workers import jobs
from grader.judge.workers.jobs import Job, ProgressUpdate, Setup
from grader.judge.workers.worker_process import WorkerProcess, stop_all
from grader.results import Progress
from grader.sandbox import processes
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox

if TYPE_CHECKING:
    from grader.judge.course_steps import CourseSteps
    from grader.judge.workers.launcher import Launcher


def serve(pipe: Any, setup: Setup, core: int | None) -> None:
    """Run a worker: do each job that arrives through the pipe, until None arrives."""
    if core is not None:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, {core})
    _discard_output()
    if not (request := pipe.recv()):
        return
    with contextlib.ExitStack() as stack:
        try:
            worker = _start_worker(setup, request[0], stack)
        except Exception as error:
            stack.close()
            _answer_with_failure(pipe, setup, error)
            return
        while request:
            job, wants_progress = request
            try:
                answer = worker.run_job(job, pipe if wants_progress else None)
            except Exception as error:
                answer = processes.sendable(error)
            pipe.send(answer)
            worker.launcher.end_judge()  # No judge may last from one job to the next.
            request = pipe.recv()


def _answer_with_failure(pipe: Any, setup: Setup, error: Exception) -> None:
    """Answer the pending job, and every later one, with the error from starting the worker."""
    answer: object = processes.sendable(error)
    if setup.exercise.is_visible_part and isinstance(error, NoScore):
        answer = {}  # The visible tests cannot be imported in a judge, so none gets a verdict here.
    pipe.send(answer)
    while pipe.recv():
        pipe.send(answer)


def _discard_output() -> None:
    """Point the standard streams at the null device, so that a suite cannot write into the
    report.
    """
    null = os.open(os.devnull, os.O_RDWR)
    descriptors = (0, 1) if os.environ.get("PLYGRADE_DEBUG") else (0, 1, 2)
    for descriptor in descriptors:
        os.dup2(null, descriptor)


def _start_worker(setup: Setup, first_job: Job[Any], stack: contextlib.ExitStack) -> "Worker":
    """Open the sandbox, collect the suite, and return the object that does this worker's jobs.

    Closing `stack` closes the sandbox and the suite. If `first_job` will need a compiler, that is
    started early.
    """
    exercise = setup.exercise
    if sys.flags.hash_randomization or sys.flags.optimize:
        raise PermanentError("Python is running with -E, -I, -O or -R. Start it without them.")
    # The second worker is forked first, so that it inherits no sandbox and no suite.
    visible_worker = _start_visible_worker(setup, stack)
    # The sandbox and a compiler start up in the background, while the rest is imported.
    private = Course(exercise.root).private_folders
    sandbox = stack.enter_context(open_sandbox(private, exercise.needs))
    from grader.judge.course_steps import CourseSteps
    from grader.judge.visible_tests import VisibleTests
    from grader.judge.workers.launcher import Launcher, start_compiler

    if isinstance(first_job, jobs.SubmissionJob):
        with contextlib.suppress(GraderError):
            start_compiler(sandbox, language_of(first_job.submission.main), wait=False)
    launcher = Launcher(setup, sandbox)
    steps = CourseSteps(launcher, VisibleTests(visible_worker) if visible_worker else None)
    worker = stack.enter_context(contextlib.closing(Worker(launcher, steps)))
    if setup.collects_once:
        launcher.collect_once(stack)
    return worker


def _start_visible_worker(setup: Setup, stack: contextlib.ExitStack) -> WorkerProcess | None:
    """Start a second worker that runs the visible tests in judges, and return it.

    Return None unless the exercise has visible tests and separate isolation. `visible_tests.py`
    explains why they need their own worker.
    """
    from grader.course.privacy import as_handed_out

    exercise, spec = setup.exercise, setup.exercise.spec
    if exercise.is_visible_part or spec.isolation == "shared" or not spec.visible_tests:
        return None
    part = as_handed_out(exercise).visible_part()
    part_setup = Setup(part, seed=0, for_author=True, collects_once=setup.collects_once)
    worker = WorkerProcess(serve, part_setup, core=None)
    stack.callback(stop_all, [worker])
    return worker


class Worker:
    """Does the jobs that a worker process receives."""

    def __init__(self, launcher: "Launcher", steps: "CourseSteps") -> None:
        self.launcher = launcher
        self._steps = steps
        self._second_sandbox: Sandbox | None = None
        """The sandbox for the second player of a game. It is opened when it is first needed."""

    def close(self) -> None:
        self.launcher.end_judge()
        self._steps.close()
        if self._second_sandbox:
            self._second_sandbox.close()

    def run_job(self, job: Job[Any], progress_pipe: Any) -> Any:
        """Do one job, and return its answer. Updates go to `progress_pipe`, unless that is None."""
        from grader.judge.retries import run_with_retries
        from grader.judge.scoring import Try
        from grader.judge.visible_tests import judge_visible_tests
        from grader.sandbox.program.loading import LoadSettings

        def on_progress(progress: Progress) -> None:
            if progress_pipe is not None:
                progress_pipe.send(ProgressUpdate(progress))

        launcher, steps = self.launcher, self._steps
        match job:
            case jobs.SubmissionJob():
                return job.run(steps, on_progress)
            case jobs.ListChecks():
                return launcher.blank()
            case jobs.ListSuiteCalls():
                return launcher.suite_calls()
            case jobs.ListFilesOpened(submission):
                settings = LoadSettings(is_patient=True, records_opened_files=True)
                return dict(run_with_retries(Try(submission, settings), steps).opened)
            case jobs.WatchSuite():
                observed = steps.reference.observed
                outcomes = [(check.name, check.outcome) for check in observed.result.checks]
                return jobs.SuiteRun(observed.opened_by_suite, outcomes)
            case jobs.JudgeVisibleTests(attempt):
                return judge_visible_tests(attempt, steps.reference, steps)
            case jobs.Referee():
                return self._referee(job)
        raise TypeError(f"{job} is not a job that a worker can do")

    def _referee(self, job: jobs.Referee[Any]) -> Any:
        """Play a job's games in a new judge, with a sandbox for each of the two sides."""
        from grader.judge.workers.launcher import start_compiler

        launcher = self.launcher
        if self._second_sandbox is None:
            private = Course(launcher.exercise.root).private_folders
            self._second_sandbox = open_sandbox(private, launcher.exercise.needs)
            self._second_sandbox.on_waiting = launcher.heartbeat.note_waiting
        sandboxes = launcher.sandbox, self._second_sandbox
        for sandbox, language in zip(sandboxes, job.languages, strict=True):
            # The worker, not a judge, must read the first message of the process that forks hosts.
            _ = sandbox.gaps
            if language:
                start_compiler(sandbox, language, wait=True)
        try:
            return launcher.run_in_new_judge(partial(job.game, sandboxes, launcher.heartbeat.beat))
        except NoScore:
            self._second_sandbox.recover()
            raise
