"""Starts and ends the processes that import suites: workers, and their judges."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from grader import HASH_SEED
from grader.errors import GraderError, LastingError, UsageError, describe_failure
from grader.sandbox import standby
from grader.sandbox.choice import can_fork

ENDED = "A grading process ended unexpectedly."


def start(function: Callable[..., None], *args: Any) -> tuple[Any, Any]:
    """Call `function(pipe, *args)` in a new process. Gives that process and our end of the pipe."""
    begin = partial(_begin, os.getpid(), function, args)
    if waiting := standby.take():
        pipe: Any = Connection(waiting[1])
        with contextlib.suppress(OSError):  # If it has died, the caller finds out.
            pipe.send(begin)
        return _Child(waiting[0]), pipe
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        if can_fork() and not sys.flags.hash_randomization:
            return _Child(os.fork() or begin(theirs)), ours
        os.environ["PYTHONHASHSEED"] = HASH_SEED
        process = multiprocessing.get_context("spawn").Process(target=begin, args=(theirs,))
        with contextlib.ExitStack() as stack:
            # A new interpreter imports from its first folder, which may hold a student's files.
            with contextlib.suppress(OSError):
                stack.callback(os.chdir, os.getcwd())
            os.chdir(os.path.dirname(os.__file__))
            process.start()
        return process, ours


class _Child:
    """Like a `multiprocessing.Process`, which touches far more pages, and so copies them."""

    def __init__(self, pid: int) -> None:
        self.pid = pid

    def terminate(self) -> None:
        os.kill(self.pid, signal.SIGTERM)

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def join(self) -> None:
        os.waitpid(self.pid, 0)

    def close(self) -> None:
        """It holds nothing open."""


def _begin(parent: int, function: Callable[..., None], args: Sequence[Any], pipe: Any) -> NoReturn:
    try:
        # Ctrl-C reaches the whole group. The command answers it, by sending SIGTERM.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if sys.platform == "linux":
            from grader.sandbox.confinement.rlimits import die_with

            die_with(parent)
        else:
            threading.Thread(target=_follow_parent, daemon=True).start()
        function(pipe, *args)
    finally:
        os._exit(0)  # Without waiting for a thread that a suite has left.


def _follow_parent() -> None:
    """End when the parent does, however that happens. Only Linux can do that by itself."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def end(process: Any, pipe: Any) -> None:
    process.kill()
    process.join()
    process.close()
    pipe.close()


def sendable(error: Exception) -> Exception:
    """Return the exception in a form that can be sent through a pipe."""
    if isinstance(error, (UsageError, LastingError)):
        return error
    return GraderError(describe_failure(error))


def free_core(taken: Sequence[int | None]) -> int:
    """The core that the fewest workers are on.

    A judge and its host take turns, and a turn costs far less if both stay on one core.
    """
    import ctypes

    cores = sorted(os.sched_getaffinity(0))
    # Starting from the one that the system gave this process, so that two commands differ.
    here = ctypes.CDLL(None).sched_getcpu()
    first = cores.index(here) if here in cores else 0
    return min(cores[first:] + cores[:first], key=taken.count)
