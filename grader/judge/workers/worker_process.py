"""A worker, as the process that gives it jobs sees it."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

from grader.errors import GraderError, UsageError
from grader.judge.workers.jobs import Job, News, Setup
from grader.sandbox import processes

T = TypeVar("T")


class WorkerProcess:
    def __init__(
        self, serve: Callable[[Any, Setup, int | None], None], setup: Setup, core: int | None
    ) -> None:
        """The new process runs `serve`, on that core if one is given."""
        self.core = core
        self.is_busy = False
        self.process, self.pipe = processes.start(serve, setup, core)

    def give(self, job: Job[Any], wants_news: bool = False) -> None:
        self.is_busy = True
        with contextlib.suppress(OSError):  # If it has died, `take` finds out.
            self.pipe.send((job, wants_news))

    def take(self) -> Any:
        """Its answer, its News, or a GraderError. Raises UsageError for an invalid suite."""
        try:
            result = self.pipe.recv()
        except (EOFError, OSError):
            result = GraderError(processes.ENDED)
        self.is_busy = isinstance(result, News)
        if isinstance(result, UsageError):
            raise result
        return result

    def do(self, job: Job[T]) -> T | GraderError:
        """For a job that sends no news."""
        self.give(job)
        result: T | GraderError = self.take()
        return result


def stop_all(workers: list[WorkerProcess]) -> None:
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
