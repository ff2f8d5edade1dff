"""Runs a part of a verification in another process, so that the parts share the CPU cores."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from grader.errors import GraderError
from grader.sandbox import processes
from grader.sandbox.choice import can_fork

T = TypeVar("T")

_MAX_CLEAN_UP_SECONDS = 10


@contextlib.contextmanager
def in_background(task: Callable[[], T], jobs: int) -> Iterator[Callable[[], T]]:
    """Start `task` in another process, and yield a function that waits for its result.

    Call that function at most once. It raises whatever the task raised. The process is stopped when
    the `with` block ends. If `jobs` is 1, or this system cannot fork, no process is started, and
    the function runs the task itself.
    """
    if jobs == 1 or not can_fork():
        yield task
        return
    process, pipe = processes.start(_send_result, task)

    def wait_for_result() -> T:
        try:
            result: T | Exception = pipe.recv()
        except (EOFError, OSError):
            raise GraderError(processes.ENDED_MESSAGE) from None
        if isinstance(result, Exception):
            raise result
        return result

    try:
        yield wait_for_result
    finally:
        process.terminate()
        with contextlib.suppress(EOFError, OSError):  # The pipe closes when it has cleaned up.
            while pipe.poll(_MAX_CLEAN_UP_SECONDS):
                pipe.recv_bytes()
        processes.end(process, pipe)


def _send_result(pipe: Any, task: Callable[[], object]) -> None:
    try:
        result = task()
    except Exception as error:
        result = processes.sendable(error)
    pipe.send(result)
