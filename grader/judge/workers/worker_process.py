"""Starts and stops worker processes, and exchanges jobs and answers with them."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

from grader.errors import GraderError, UsageError
from grader.judge.workers.jobs import Job, ProgressUpdate, Setup
from grader.sandbox import processes

T = TypeVar("T")

_MAX_CLEAN_UP_SECONDS = 10


class WorkerProcess:
    """A handle on one worker, for the process that gives it jobs."""

    def __init__(
        self, serve: Callable[[Any, Setup, int | None], None], setup: Setup, core: int | None
    ) -> None:
        """Start a worker process whose main function is `serve`, with the settings in `setup`.

        If `core` is given, the process uses only that CPU core.
        """
        self.core = core
        self.is_busy = False
        self.process, self.pipe = processes.start(serve, setup, core)

    def send_job(self, job: Job[Any], wants_progress: bool = False) -> None:
        self.is_busy = True
        with contextlib.suppress(OSError):  # If the worker has died, `receive` reports it.
            self.pipe.send((job, wants_progress))

    def receive(self) -> Any:
        """Return the worker's next message: its answer, a ProgressUpdate, or a GraderError.

        Raise UsageError if the suite is invalid.
        """
        try:
            result = self.pipe.recv()
        except (EOFError, OSError):
            result = GraderError(processes.ENDED_MESSAGE)
        self.is_busy = isinstance(result, ProgressUpdate)
        if isinstance(result, UsageError):
            raise result
        return result

    def run_job(self, job: Job[T]) -> T | GraderError:
        """Send the worker a job, and wait for its answer. No progress is reported."""
        self.send_job(job)
        result: T | GraderError = self.receive()
        return result


def stop_all(workers: list[WorkerProcess]) -> None:
    """Stop the workers, wait for them to clean up, and empty the list."""
    for worker in workers:
        if worker.is_busy:
            worker.process.terminate()
        else:
            with contextlib.suppress(OSError):
                worker.pipe.send(None)
    while workers:
        worker = workers.pop()
        with contextlib.suppress(EOFError, OSError):  # The pipe closes when the worker is done.
            while worker.pipe.poll(_MAX_CLEAN_UP_SECONDS):
                worker.pipe.recv_bytes()
        processes.end(worker.process, worker.pipe)
