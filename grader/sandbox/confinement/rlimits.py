"""The limits that a host on Linux or macOS puts on itself, before it sees a submission."""

import contextlib
import ctypes
import os
import resource
import signal
import sys
from typing import Any

from grader.sandbox import scratch

MAX_OPEN_FILES, MAX_SHARED_FILES = 32, 256
_MOST_TASKS = 256
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_prctl: Any = getattr(ctypes.CDLL(None), "prctl", None)


def restrict_files(is_shared: bool) -> None:
    lower(resource.RLIMIT_CORE, 0)
    lower(resource.RLIMIT_FSIZE, scratch.MAX_BYTES)
    lower(resource.RLIMIT_NOFILE, MAX_SHARED_FILES if is_shared else MAX_OPEN_FILES)


def restrict_processes() -> None:
    """It counts the threads of all that this user runs."""
    lower(resource.RLIMIT_NPROC, _MOST_TASKS)


def own_size() -> int:
    """The bytes that the interpreter takes by itself. A submission's allowance comes on top."""
    with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as sizes:
        return int(sizes.read().split()[0]) * resource.getpagesize()
    return 0


def restrict_memory(size: int) -> None:
    if sys.platform == "linux":  # macOS ignores this limit, so there the judge watches instead.
        lower(resource.RLIMIT_AS, size)


def lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))


def adopt_orphans() -> None:
    """Have Linux make this process the parent of any descendant whose own parent ends."""
    _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def die_with(parent: int) -> None:
    """Have Linux kill this process when its parent ends, however that happens."""
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)
