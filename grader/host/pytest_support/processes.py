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

_MAX_CORES = 4
"""The most cores that `cpu_count` reports, so that a default pool stays within the process
limit.
"""


def prepare(
    python: str, temporary: str, channel: tuple[int, int], send: Callable[[list[Any]], None]
) -> None:
    """Set up this host's environment, so that its tests can start subprocesses.

    `python` is the interpreter for subprocesses, and `temporary` is the folder for temporary files.
    `channel` has the two file descriptors that lead to the judge, and `send` sends it a message.
    """
    sys.executable = python
    tempfile.tempdir = temporary
    os.environ.update(
        ONE_THREAD,
        PATH=os.pathsep.join([os.path.dirname(python), os.defpath]),
        LANG="C.UTF-8",
        MPLBACKEND="Agg",
        PYTHONHASHSEED=HASH_SEED,
        PYTHONUTF8="1",
        PYTHONDONTWRITEBYTECODE="1",
        MALLOC_ARENA_MAX="1",
        HOME=temporary,
        TMPDIR=temporary,
        TEMP=temporary,
    )
    cores = min(os.cpu_count() or 1, _MAX_CORES)
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: cores)
    for descriptor in channel:
        os.set_inheritable(descriptor, False)
    if sys.platform == "linux":
        os.register_at_fork(after_in_child=lambda: _close_channel(channel))
        os.kill = os.killpg = _make_kill_function(send)


def _close_channel(channel: tuple[int, int]) -> None:
    """Disconnect a forked child from the judge.

    `channel` has the two file descriptors that lead to the judge. The judge learns that a host has
    ended when they close, so no child may keep them open.
    """
    with open(os.devnull, "r+b") as null:
        for descriptor in channel:
            os.dup2(null.fileno(), descriptor, inheritable=False)


def _make_kill_function(send: Callable[[list[Any]], None]) -> Callable[[int, int], None]:
    """Return a replacement for `os.kill` that asks the judge to send the signal.

    A host may not send signals. The judge sends one only to a process that belongs to this host.
    """

    def kill(process: int, number: int, /) -> None:
        os.getpgid(process)  # Like `kill`, this raises ProcessLookupError for an unknown process.
        if process == os.getpid() and number == signal.SIGKILL:
            os._exit(1)
        send(["signal", process, int(number)])

    return kill


def has_leftovers(threads_before: int) -> bool:
    """Return whether a test has left a thread or a subprocess behind.

    Such a leftover would use up the next test's time.
    """
    if sys.platform == "linux":
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            return True
        except ChildProcessError:
            pass
    return threading.active_count() > threads_before
