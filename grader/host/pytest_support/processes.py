"""Lets the tests in a shared host start processes, and end them."""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import Any

from grader import HASH_SEED
from grader.host.packages import ONE_THREAD

_MOST_CORES = 4
"""What `cpu_count` may say, so that a pool of that many is within the limit on processes."""


def prepare(
    python: str, temporary: str, channel: tuple[int, int], send: Callable[[list[Any]], None]
) -> None:
    """`python` is the interpreter that a new process is to run."""
    sys.executable, tempfile.tempdir = python, temporary
    os.environ.update(
        ONE_THREAD,
        PATH=os.pathsep.join([os.path.dirname(python), os.defpath]),
        LANG="C.UTF-8",
        MPLBACKEND="Agg",
        PYTHONHASHSEED=HASH_SEED,
        **dict.fromkeys(("PYTHONUTF8", "PYTHONDONTWRITEBYTECODE", "MALLOC_ARENA_MAX"), "1"),
        **dict.fromkeys(("HOME", "TMPDIR", "TEMP"), temporary),
    )
    cores = min(os.cpu_count() or 1, _MOST_CORES)
    vars(os).update(
        {n: lambda: cores for n in ("cpu_count", "process_cpu_count") if hasattr(os, n)}
    )
    for descriptor in channel:
        os.set_inheritable(descriptor, False)
    if sys.platform == "linux":
        os.register_at_fork(after_in_child=lambda: _hang_up(channel))
        os.kill = os.killpg = _asking(send)


def _hang_up(channel: tuple[int, int]) -> None:
    """The judge learns of a host's end when its channel closes, so no fork may hold that open."""
    with open(os.devnull, "r+b") as null:
        for descriptor in channel:
            os.dup2(null.fileno(), descriptor, inheritable=False)


def _asking(send: Callable[[list[Any]], None]) -> Callable[[int, int], None]:
    """A host can send no signal. The judge does it, if the process is one of this host's."""

    def kill(process: int, number: int, /) -> None:
        os.getpgid(process)  # It raises ProcessLookupError, as `kill` would.
        if process == os.getpid() and number == signal.SIGKILL:
            os._exit(1)
        send(["signal", process, int(number)])

    return kill


def threads() -> int:
    return threading.active_count()


def has_more_than(threads_before: int) -> bool:
    """Whether a thread or a process is left running. It would use up the next test's time."""
    if sys.platform == "linux":
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            return True
        except ChildProcessError:
            pass
    return threads() > threads_before
