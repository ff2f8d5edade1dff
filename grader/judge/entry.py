"""The entry point for grading in a course: `Judge(exercise, seed).run(job)`.

Worker processes do the work (see `workers/worker.py`), so the caller never imports a suite.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from itertools import islice
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.rules import methods_named
from grader.course.submissions.model import Submission
from grader.errors import GraderError, PermanentError
from grader.judge.workers import jobs
from grader.judge.workers.jobs import CollectEachTime, Job, ProgressUpdate, Setup, SubmissionJob
from grader.judge.workers.worker import serve
from grader.judge.workers.worker_process import WorkerProcess, stop_all
from grader.results import Progress, Result
from grader.sandbox import standby
from grader.sandbox.choice import MAX_ATTEMPTS, can_fork

if TYPE_CHECKING:
    from grader.course.languages.base import Language
    from grader.course.practice import Practice

K = TypeVar("K")
T = TypeVar("T")

MAX_SUBMISSIONS_TO_FORK = 1000
"""A process with more submissions is too large to fork, and should use `spawn_workers`."""
_WORKER_MODULES = (
    "grader.judge.workers.worker",
    "grader.judge.course_steps",
    "grader.judge.suites.collecting",
)


def count_cores() -> int:
    """Return the number of CPU cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def import_worker_modules() -> None:
    """Import pytest and what else a worker needs, so that later forks inherit them."""
    for name in _WORKER_MODULES:
        import_module(name)


def fork_workers(count: int) -> None:
    """Fork workers now for later use, before the caller has used much memory.

    Each judge is a fork of a worker, so small workers keep the judges small too.
    """
    if can_fork() and not sys.flags.hash_randomization:
        import_worker_modules()
        standby.fork(min(count, count_cores()))


def spawn_workers(count: int) -> None:
    """Start workers as new interpreters, so that they inherit none of the caller's memory."""
    while can_fork() and standby.count() < min(count, count_cores()):
        standby.start(*_WORKER_MODULES, "grader.sandbox.forked")


@dataclass
class _QueuedJob(Generic[K, T]):
    key: K
    job: Job[T]
    attempts_left: int


class Judge:
    """Grades submissions to one exercise, each as if it were the only one.

        with Judge(exercise, seed=0) as judge:
            result = judge.run(Grade(submission))

    The methods raise UsageError if the suite is invalid. A GraderError means that there is no
    score.
    """

    def __init__(
        self,
        exercise: Exercise,
        seed: int = 0,
        jobs: int = 1,
        *,
        for_author: bool = False,
        practice: "Practice | None" = None,
        leave_out: Sequence[Path] = (),
        opened: tuple[str, ...] | None = None,
    ) -> None:
        """Prepare to grade with up to `jobs` workers.

        The other arguments are the workers' settings, and are documented in `workers.jobs.Setup`.
        """
        exercise.require_suite()
        self._setup = Setup(
            exercise,
            seed,
            for_author=for_author,
            practice=practice,
            leave_out=tuple(leave_out),
            collects_once=can_fork(),
            opened=opened,
        )
        self._max_workers = jobs
        self._on_progress: Callable[[Progress], None] | None = None
        self._idle: list[WorkerProcess] = []
        if jobs > 1 and can_fork():  # Import it once here, so that every worker inherits it.
            is_shared = exercise.spec.isolation == "shared"
            import_module(
                "grader.judge.suites.shared" if is_shared else "grader.judge.suites.collecting"
            )

    @property
    def exercise(self) -> Exercise:
        return self._setup.exercise

    def run(
        self, job: SubmissionJob, on_progress: Callable[[Progress], None] | None = None
    ) -> Result:
        """Have a worker grade the submission in `job`, and return the result.

        While it runs, `on_progress` gets the first timeout, and the score before feedback is added.
        """
        self._on_progress = on_progress
        try:
            return self._run_one(self._compiled(job), 1)
        finally:
            self._on_progress = None

    def run_all(
        self, keyed_jobs: Iterable[tuple[K, SubmissionJob]]
    ) -> Iterator[tuple[K, Result | GraderError]]:
        """Run grading jobs in the workers, and yield each one's key and result as it finishes.

        `keyed_jobs` has pairs of a key that the caller chooses and a job. If a process dies, its
        job is retried. A job that cannot be graded has a GraderError as its result.
        """
        return self._run_queue(
            _QueuedJob(key, self._compiled(job), MAX_ATTEMPTS) for key, job in keyed_jobs
        )

    def referee_all(
        self, games: Iterable[tuple[K, Callable[..., T], Sequence["Language | None"]]]
    ) -> Iterator[tuple[K, T | GraderError]]:
        """Play games between programs in the workers, and yield each key with its result.

        Each item of `games` has a key that the caller chooses, the function that plays the games,
        and the programming language of each side. Results come in the order in which they finish.
        """
        self._setup = replace(self._setup, collects_once=False)  # Games need no suite.
        return self._run_queue(
            _QueuedJob(key, jobs.Referee(game, languages), MAX_ATTEMPTS)
            for key, game, languages in games
        )

    @cached_property
    def blank(self) -> Result:
        """Return a result that lists every check with its name, weight and hint, but no outcome."""
        return self._run_one(jobs.ListChecks(), MAX_ATTEMPTS).with_tests_shown()

    def suite_calls(self) -> list[Call]:
        """Run the hidden tests on the reference, and return the calls that they make to it.

        Only calls whose arguments can be written out as source text are included.
        """
        return self._run_one(jobs.ListSuiteCalls(), MAX_ATTEMPTS)

    def files_opened(self, submission: Submission) -> dict[str, bool]:
        """Grade a submission, and return which provided files it opens or imports.

        Those are the files listed under `files` in exercise.yaml. The value for each name says
        whether the submission overwrites that file.
        """
        return self._run_one(jobs.ListFilesOpened(submission), MAX_ATTEMPTS)

    def watch_suite(self) -> jobs.SuiteRun:
        """Run the suite on the reference. Return the files it opened, and the checks' outcomes.

        Only files outside the suite's own folder are recorded.
        """
        return self._run_one(jobs.WatchSuite(), MAX_ATTEMPTS)

    def __enter__(self) -> "Judge":
        return self

    def __exit__(self, *exception: object) -> None:
        stop_all(self._idle)

    def _compiled(self, job: SubmissionJob) -> SubmissionJob:
        """Return the job with its submission compiled, which takes a new judge twice as long."""
        main, methods = job.submission.main, methods_named(self.exercise.spec.rules)
        try:
            compiled = language_of(main).compile_ahead(main, methods)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return job  # The judge meets the same error, and reports it.
        return replace(job, submission=replace(job.submission, compiled=compiled))

    def _run_one(self, job: Job[T], attempts: int) -> T:
        ((_, result),) = self._run_queue(iter([_QueuedJob(None, job, attempts)]))
        if isinstance(result, GraderError):
            raise result
        return result

    def _run_queue(
        self, waiting: Iterator[_QueuedJob[K, T]]
    ) -> Iterator[tuple[K, T | GraderError]]:
        """Share jobs among the workers, and yield each key with its result as it finishes.

        One job is read ahead from `waiting`, so that a free worker need not wait for the caller.
        """
        ready: deque[_QueuedJob[K, T]] = deque()
        busy: dict[WorkerProcess, _QueuedJob[K, T]] = {}
        finished: list[tuple[K, T | GraderError]] = []
        try:
            while True:
                while len(busy) < self._max_workers:
                    queued = ready.popleft() if ready else next(waiting, None)
                    if queued is None:
                        break
                    worker = self._idle.pop() if self._idle else self._new_worker(busy)
                    busy[worker] = queued
                    worker.send_job(queued.job, wants_progress=bool(self._on_progress))
                yield from finished
                finished.clear()
                if not busy:
                    return
                if not ready:
                    ready.extend(islice(waiting, 1))
                answered = wait([worker.pipe for worker in busy])
                for worker in [each for each in busy if each.pipe in answered]:
                    result = worker.receive()
                    if isinstance(result, ProgressUpdate) and self._on_progress:
                        self._on_progress(result.progress)
                        continue
                    queued = busy.pop(worker)
                    if self._handle_answer(queued, worker, result):
                        finished.append((queued.key, result))
                    else:
                        ready.append(queued)
        finally:
            stop_all(list(busy))

    def _handle_answer(
        self, queued: _QueuedJob[K, T], worker: WorkerProcess, result: object
    ) -> bool:
        """Return whether a worker's answer is final, or false if the job must be retried.

        The worker becomes idle again. If it has failed, it is stopped instead.
        """
        if isinstance(result, CollectEachTime):
            self._setup = replace(self._setup, collects_once=False)
        elif isinstance(result, GraderError) and not isinstance(result, PermanentError):
            queued.attempts_left -= 1
        else:
            self._idle.append(worker)
            return True
        stop_all([worker])
        return not queued.attempts_left

    def _new_worker(self, others: Iterable[WorkerProcess]) -> WorkerProcess:
        core = None
        if self._max_workers > 1 and can_fork():
            from grader.sandbox.cores import free_core

            core = free_core([each.core for each in others])
        return WorkerProcess(serve, self._setup, core)
