"""The one way in: `Judge(exercise, seed).run(job)`.

The work is done by workers (`worker.py`), so no suite is ever imported into the caller's process.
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
from grader.course.submissions.model import Submission
from grader.errors import GraderError, LastingError
from grader.judge.workers import jobs
from grader.judge.workers.jobs import CollectEachTime, Job, News, Setup, SubmissionJob
from grader.judge.workers.worker import serve
from grader.judge.workers.worker_process import WorkerProcess, stop_all
from grader.results import Progress, Result
from grader.sandbox import processes, standby
from grader.sandbox.choice import ATTEMPTS, can_fork

if TYPE_CHECKING:
    from grader.course.languages.base import Language
    from grader.course.practice import Practice

K = TypeVar("K")
T = TypeVar("T")

_OF_A_WORKER = (
    "grader.judge.workers.worker",
    "grader.judge.course_steps",
    "grader.judge.suites.collecting",
)


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_workers(count: int) -> None:
    """Start them before the caller grows. Each judge is a fork of one, so it stays small too."""
    if can_fork() and not sys.flags.hash_randomization:
        for name in _OF_A_WORKER:
            import_module(name)
        standby.fork(min(count, processors()))


def start_fresh_workers(count: int) -> None:
    """The same for a caller that has grown already: these are new interpreters, and not forks."""
    while can_fork() and standby.count() < min(count, processors()):
        standby.start(*_OF_A_WORKER, "grader.sandbox.forked")


@dataclass
class _Queued(Generic[K, T]):
    key: K
    job: Job[T]
    attempts_left: int


class Judge:
    """Grades submissions to one exercise, each as if it were the only one.

        with Judge(exercise, seed=0) as judge:
            result = judge.run(Grade(submission))

    An invalid suite raises UsageError. Where there is no score, there is a GraderError.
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
        """`Setup` says what the arguments mean."""
        exercise.require_suite()
        self._setup = Setup(
            exercise, seed, for_author, practice, tuple(leave_out), can_fork(), opened
        )
        self._jobs = jobs
        self._on_progress: Callable[[Progress], None] | None = None
        self._idle: list[WorkerProcess] = []
        if jobs > 1 and can_fork():  # Here once, and not by each worker.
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
        """Do one job. `on_progress` gets what the job reports before it has finished."""
        self._on_progress = on_progress
        try:
            return self._one(job, 1)
        finally:
            self._on_progress = None

    def run_all(
        self, keyed_jobs: Iterable[tuple[K, SubmissionJob]]
    ) -> Iterator[tuple[K, Result | GraderError]]:
        """Yield each job's key and result as it finishes. If a process dies, its job is retried."""
        return self._run(_Queued(key, job, ATTEMPTS) for key, job in keyed_jobs)

    def referee_all(
        self, games: Iterable[tuple[K, Callable[..., T], Sequence["Language | None"]]]
    ) -> Iterator[tuple[K, T | GraderError]]:
        """The same for games. `jobs.Referee` says what comes after each key."""
        self._setup = replace(self._setup, collects_once=False)  # Games need no suite.
        return self._run(
            _Queued(key, jobs.Referee(game, languages), ATTEMPTS) for key, game, languages in games
        )

    @cached_property
    def blank(self) -> Result:
        """Every check with its name, weight and hint, and none of them run."""
        return self._one(jobs.ListChecks(), ATTEMPTS)

    def suite_calls(self) -> list[Call]:
        """The calls with plain arguments that the hidden suite makes of the reference."""
        return self._one(jobs.ListSuiteCalls(), ATTEMPTS)

    def files_opened(self, submission: Submission) -> dict[str, bool]:
        """Those of the exercise's `files` that a submission opens or imports while it is graded.

        Each says whether it is opened to be written anew.
        """
        return self._one(jobs.ListFilesOpened(submission), ATTEMPTS)

    def watch_suite(self) -> jobs.SuiteRun:
        """Run the suite on the reference, to see which files it opens."""
        return self._one(jobs.WatchSuite(), ATTEMPTS)

    def __enter__(self) -> "Judge":
        return self

    def __exit__(self, *exception: object) -> None:
        stop_all(self._idle)

    def _one(self, job: Job[T], attempts: int) -> T:
        ((_, result),) = self._run(iter([_Queued(None, job, attempts)]))
        if isinstance(result, GraderError):
            raise result
        return result

    def _run(self, waiting: Iterator[_Queued[K, T]]) -> Iterator[tuple[K, T | GraderError]]:
        """Jobs are drawn one ahead of need, so that no worker waits for the caller."""
        ready: deque[_Queued[K, T]] = deque()
        busy: dict[WorkerProcess, _Queued[K, T]] = {}
        finished: list[tuple[K, T | GraderError]] = []
        try:
            while True:
                while len(busy) < self._jobs and (
                    queued := ready.popleft() if ready else next(waiting, None)
                ):
                    worker = self._idle.pop() if self._idle else self._new_worker(busy)
                    busy[worker] = queued
                    worker.give(queued.job, wants_news=bool(self._on_progress))
                yield from finished
                finished.clear()
                if not busy:
                    return
                ready.extend(islice(waiting, 0 if ready else 1))
                answered = wait([worker.pipe for worker in busy])
                for worker in [each for each in busy if each.pipe in answered]:
                    result = worker.take()
                    if isinstance(result, News) and self._on_progress:
                        self._on_progress(result.progress)
                    elif self._is_settled(queued := busy.pop(worker), worker, result):
                        finished.append((queued.key, result))
                    else:
                        ready.append(queued)
        finally:
            stop_all(list(busy))

    def _is_settled(self, queued: _Queued[K, T], worker: WorkerProcess, result: object) -> bool:
        """Whether a job needs no further try. A worker that has failed is not used again."""
        if isinstance(result, CollectEachTime):
            self._setup = replace(self._setup, collects_once=False)
        elif isinstance(result, GraderError) and not isinstance(result, LastingError):
            queued.attempts_left -= 1
        else:
            self._idle.append(worker)
            return True
        stop_all([worker])
        return not queued.attempts_left

    def _new_worker(self, others: Iterable[WorkerProcess]) -> WorkerProcess:
        is_pinned = self._jobs > 1 and can_fork()
        core = processes.free_core([each.core for each in others]) if is_pinned else None
        return WorkerProcess(serve, self._setup, core)
