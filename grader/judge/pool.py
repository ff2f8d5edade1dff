"""Runs many tasks against one suite, each as if it were the first.

A worker collects the suite once and forks a judge, and a new one whenever a task may have
left a trace in the suite. Without fork, a worker is the judge of one task. When a worker
or judge dies, both are replaced and the task is tried again.
"""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, Generic, TypeVar

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError, LastingError, UsageError, describe_failure
from grader.judge.snapshot import Snapshot
from grader.judge.suite import Suite, with_suite
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import can_fork, open_sandbox

K = TypeVar("K")
T = TypeVar("T")
Task = Callable[..., T]
"""Takes the suite and a sandbox. It and its result must be fit to pickle."""

ATTEMPTS = 4
_HAS_COMPILED = 2


@dataclass
class _Job(Generic[K, T]):
    key: K
    task: Task[T]
    attempts: int = 0


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_tasks(
    exercise: Exercise, seed: int, tasks: Iterable[tuple[K, Task[T]]], jobs: int, **shared: Any
) -> Iterator[tuple[K, T | GraderError]]:
    """Gives each task's key and result, as they finish.

    Tasks are drawn one ahead of need. `shared` are further arguments to every task. They go
    to each worker once.
    """
    waiting = (_Job(key, task) for key, task in tasks)
    ready: deque[_Job[K, T]] = deque()
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, _Job[K, T]]] = {}
    finished: list[tuple[K, T | GraderError]] = []
    try:
        while True:
            while len(busy) < jobs and (job := ready.popleft() if ready else next(waiting, None)):
                worker = idle.pop() if idle else _Worker(exercise, seed, shared, _free_core(busy))
                busy[worker.pipe] = worker, job
                job.attempts += 1
                worker.give(job.task)
            yield from finished  # Only now, so that no worker waits while the caller is busy.
            finished.clear()
            if not busy:
                return
            if not ready:
                ready.extend(islice(waiting, 1))
            for pipe in wait(list(busy)):
                worker, job = busy[pipe]
                result = worker.take()
                failed = isinstance(result, GraderError)
                if (failed and not isinstance(result, LastingError)) or not can_fork():
                    worker.stop()
                else:
                    idle.append(worker)
                del busy[pipe]
                if failed and job.attempts < ATTEMPTS and not isinstance(result, LastingError):
                    ready.append(job)
                else:
                    finished.append((job.key, result))
    finally:
        workers = [*idle, *(worker for worker, _ in busy.values())]
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.stop()


def in_sandbox(course: Course, work: Callable[[Sandbox], T]) -> T:
    """In this process. Like a task, it is tried again if a process of the sandbox dies."""
    for _ in range(ATTEMPTS - 1):
        with contextlib.suppress(GraderError), open_sandbox(course.private_folders) as sandbox:
            return work(sandbox)
    with open_sandbox(course.private_folders) as sandbox:
        return work(sandbox)


def _free_core(busy: dict[Any, tuple["_Worker", Any]]) -> int | None:
    """The core that the fewest workers are on.

    A judge and its host take turns, and a turn costs far less if both stay on one core.
    """
    if not can_fork():
        return None
    cores = sorted(os.sched_getaffinity(0))
    # Starting from the one that the system gave this process, so that two commands differ.
    here = ctypes.CDLL(None).sched_getcpu()
    first = cores.index(here) if here in cores else 0
    taken = [worker.core for worker, _ in busy.values()]
    return min(cores[first:] + cores[:first], key=taken.count)


class _Worker:
    def __init__(
        self, exercise: Exercise, seed: int, shared: dict[str, Any], core: int | None
    ) -> None:
        self.core = core
        context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
        self.pipe, theirs = context.Pipe()
        arguments = (theirs, exercise, seed, shared, core, os.getpid())
        self._process = context.Process(target=_work, args=arguments)
        self._process.start()
        self._busy = self._dismissed = False
        theirs.close()

    def give(self, task: Task[Any]) -> None:
        self._busy = True
        with contextlib.suppress(OSError):  # If it has died, `take` finds out.
            self.pipe.send(task)

    def take(self) -> Any:
        try:
            result = self.pipe.recv()
        except (EOFError, OSError):
            result = GraderError("A grading process ended unexpectedly.")
        self._busy = False
        if isinstance(result, UsageError):
            raise result
        return result

    def dismiss(self) -> None:
        if self._dismissed:
            return
        self._dismissed = True
        if self._busy:
            self._process.terminate()
        else:
            with contextlib.suppress(OSError):
                self.pipe.send(None)

    def stop(self) -> None:
        self.dismiss()
        self._process.join(10)
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _work(
    pipe: Any, exercise: Exercise, seed: int, shared: dict[str, Any], core: int | None, parent: int
) -> None:
    # Ctrl-C reaches the whole group. The parent answers it, by sending SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _die_with(parent)
    if core is not None:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, {core})
    with contextlib.suppress(KeyboardInterrupt, EOFError, ConnectionError):
        try:
            with open_sandbox(Course(exercise.root).private_folders) as sandbox:
                sandbox.provide(exercise.spec.packages)
                with_suite(exercise, seed, lambda suite: _serve(pipe, suite, sandbox, shared))
        except Exception as error:
            pipe.send(_portable(error))
            pipe.recv()  # Closing on an unread task could lose what was just sent.


def _serve(pipe: Any, suite: Suite, sandbox: Sandbox, shared: dict[str, Any]) -> None:
    _ = sandbox.gaps  # Read here, once, and not by the first judge alone.
    if not can_fork():
        if task := pipe.recv():
            pipe.send(task(suite, sandbox, **shared))
        return
    worker, snapshot = os.getpid(), Snapshot(suite)
    while True:
        if (judge := os.fork()) == 0:
            try:
                _die_with(worker)
                while task := pipe.recv():
                    pipe.send(_attempt(partial(task, **shared), suite, sandbox))
                    if not snapshot.holds():
                        os._exit(_HAS_COMPILED if sandbox.has_compiler else 0)
            finally:
                os._exit(1)
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(judge, 0)[1])
            if status == _HAS_COMPILED:
                sandbox.start_compiler(wait=True)  # Here, so that it stays warm for every judge.
            elif status:
                return  # There is no more to do, or it died, perhaps in mid-message.
        except KeyboardInterrupt:
            with contextlib.suppress(OSError):
                os.kill(judge, signal.SIGKILL)
                os.waitpid(judge, 0)
            raise


def _attempt(task: Task[T], suite: Suite, sandbox: Sandbox) -> T | Exception:
    try:
        return task(suite, sandbox)
    except Exception as error:
        return _portable(error)
    finally:
        with contextlib.suppress(GraderError):
            sandbox.stop()


def _portable(error: Exception) -> Exception:
    return (
        error
        if isinstance(error, (UsageError, LastingError))
        else GraderError(describe_failure(error))
    )


def _die_with(parent: int) -> None:
    if sys.platform != "win32":
        from grader.sandbox.rlimits import die_with

        die_with(parent)
