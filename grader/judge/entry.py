"""The one way in: `Judge(exercise, seed).grade(submission)`.

The work is done by workers (`worker.py`), so no suite is ever imported into the caller's process.
"""

import contextlib
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from itertools import islice
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from grader import standby
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.errors import GraderError, LastingError, UsageError
from grader.judge import processes
from grader.judge.launcher import CollectEachTime, Setup
from grader.judge.worker import Preview, Worker, serve
from grader.results import Result
from grader.sandbox.choice import ATTEMPTS, can_fork
from grader.submissions.model import Submission

if TYPE_CHECKING:
    from grader.feedback.practice import Practice
    from grader.languages.base import Language

K = TypeVar("K")
T = TypeVar("T")


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_workers(count: int) -> None:
    """Start them before the caller grows. Each judge is a fork of one, so it stays small too."""
    if can_fork() and not sys.flags.hash_randomization:
        import_module("grader.judge.suite")
        standby.fork(min(count, processors()))


def start_fresh_workers(count: int) -> None:
    """The same for a caller that has grown already: these are new interpreters, and not forks."""
    while can_fork() and standby.count() < min(count, processors()):
        standby.start("grader.judge.worker", "grader.judge.suite", "grader.sandbox.forked")


@dataclass
class _Job(Generic[K, T]):
    key: K
    task: Callable[[Worker], T]
    attempts_left: int


class Judge:
    """Grades submissions to one exercise, each as if it were the only one.

        with Judge(exercise, seed=0) as judge:
            result = judge.grade(submission)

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
    ) -> None:
        """`Setup` says what the arguments mean."""
        exercise.require_suite()
        self._setup = Setup(
            exercise, seed, for_author, practice, tuple(leave_out), collects_once=can_fork()
        )
        self._jobs = jobs
        self._on_score: Callable[[Result], None] | None = None
        self._idle: list[_WorkerProcess] = []
        if jobs > 1 and can_fork():  # Here once, and not by each worker.
            import_module(f"grader.judge.{'shared_' * (exercise.spec.isolation == 'shared')}suite")

    @property
    def exercise(self) -> Exercise:
        return self._setup.exercise

    def grade(
        self,
        submission: Submission,
        with_feedback: bool = True,
        with_lines: bool = False,
        on_score: Callable[[Result], None] | None = None,
    ) -> Result:
        """If points are lost, `on_score` gets the result before its feedback is worked out."""
        self._on_score = on_score
        how: dict[str, Any] = {"with_feedback": with_feedback, "with_lines": with_lines}
        how["tell"] = bool(on_score)  # The worker puts its pipe in the place of True.
        return self._one(partial(Worker.grade, submission=submission, **how), 1)

    def grade_all(
        self,
        submissions: Iterable[tuple[K, Submission]],
        with_feedback: bool = True,
        stop_at_failure: bool = False,
        with_lines: bool = False,
    ) -> Iterator[tuple[K, Result | GraderError]]:
        """Gives each key and result as they finish. If a process dies, its work is tried again."""
        grade = partial(
            Worker.grade,
            with_feedback=with_feedback,
            stop_at_failure=stop_at_failure,
            with_lines=with_lines,
        )
        return self._run(
            _Job(key, partial(grade, submission=s), ATTEMPTS) for key, s in submissions
        )

    def referee_all(
        self, games: Iterable[tuple[K, Callable[..., T], Sequence["Language | None"]]]
    ) -> Iterator[tuple[K, T | GraderError]]:
        """The same for games. `Worker.referee` says what comes after each key."""
        self._setup = replace(self._setup, collects_once=False)  # Games need no suite.
        return self._run(
            _Job(key, partial(Worker.referee, game=game, languages=languages), ATTEMPTS)
            for key, game, languages in games
        )

    @cached_property
    def blank(self) -> Result:
        """Every check with its name, weight and hint, and none of them run."""
        return self._one(Worker.blank, ATTEMPTS)

    def suite_calls(self) -> list[Call]:
        """The calls with plain arguments that the hidden suite makes of the reference."""
        return self._one(Worker.suite_calls, ATTEMPTS)

    def files_opened(self, submission: Submission) -> dict[str, bool]:
        """Those of the exercise's `files` that a submission opens or imports while it is graded.

        Each says whether it is opened to be written anew.
        """
        return self._one(partial(Worker.files_opened, submission=submission), ATTEMPTS)

    def __enter__(self) -> "Judge":
        return self

    def __exit__(self, *exception: object) -> None:
        _stop_all(self._idle)

    def _one(self, task: Callable[[Worker], T], attempts: int) -> T:
        ((_, result),) = self._run(iter([_Job(None, task, attempts)]))
        if isinstance(result, GraderError):
            raise result
        return result

    def _run(self, waiting: Iterator[_Job[K, T]]) -> Iterator[tuple[K, T | GraderError]]:
        """Jobs are drawn one ahead of need, so that no worker waits for the caller."""
        ready: deque[_Job[K, T]] = deque()
        busy: dict[_WorkerProcess, _Job[K, T]] = {}
        finished: list[tuple[K, T | GraderError]] = []
        try:
            while True:
                while len(busy) < self._jobs and (
                    job := ready.popleft() if ready else next(waiting, None)
                ):
                    worker = self._idle.pop() if self._idle else self._new_worker(busy)
                    busy[worker] = job
                    worker.give(job.task)
                yield from finished
                finished.clear()
                if not busy:
                    return
                ready.extend(islice(waiting, 0 if ready else 1))
                answered = wait([worker.pipe for worker in busy])
                for worker in [each for each in busy if each.pipe in answered]:
                    result = worker.take()
                    if isinstance(result, Preview) and self._on_score:
                        self._on_score(result.result)
                    elif self._is_settled(job := busy.pop(worker), worker, result):
                        finished.append((job.key, result))
                    else:
                        ready.append(job)
        finally:
            _stop_all(list(busy))

    def _is_settled(self, job: _Job[K, T], worker: "_WorkerProcess", result: object) -> bool:
        """Whether a job needs no further try. A worker that has failed is not used again."""
        if isinstance(result, CollectEachTime):
            self._setup = replace(self._setup, collects_once=False)
        elif isinstance(result, GraderError) and not isinstance(result, LastingError):
            job.attempts_left -= 1
        else:
            self._idle.append(worker)
            return True
        _stop_all([worker])
        return not job.attempts_left

    def _new_worker(self, others: Iterable["_WorkerProcess"]) -> "_WorkerProcess":
        is_pinned = self._jobs > 1 and can_fork()
        core = processes.free_core([each.core for each in others]) if is_pinned else None
        return _WorkerProcess(self._setup, core)


class _WorkerProcess:
    def __init__(self, setup: Setup, core: int | None) -> None:
        self.core = core
        self.is_busy = False
        self.process, self.pipe = processes.start(serve, setup, core)

    def give(self, task: Callable[[Worker], Any]) -> None:
        self.is_busy = True
        with contextlib.suppress(OSError):  # If it has died, `take` finds out.
            self.pipe.send(task)

    def take(self) -> Any:
        try:
            result = self.pipe.recv()
        except (EOFError, OSError):
            result = GraderError(processes.ENDED)
        self.is_busy = isinstance(result, Preview)
        if isinstance(result, UsageError):
            raise result
        return result


def _stop_all(workers: list[_WorkerProcess]) -> None:
    for worker in workers:
        if worker.is_busy:
            worker.process.terminate()
        else:
            with contextlib.suppress(OSError):
                worker.pipe.send(None)
    while workers:
        worker = workers.pop()
        with contextlib.suppress(EOFError, OSError):  # Its pipe closes once it has cleaned up.
            while worker.pipe.poll(10):
                worker.pipe.recv_bytes()
        processes.end(worker.process, worker.pipe)
