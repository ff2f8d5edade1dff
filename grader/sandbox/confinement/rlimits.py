"""The resource limits that a host on Linux or macOS sets on itself before it loads a submission."""

import contextlib
import ctypes
import os
import resource
import signal
import sys
from typing import Any

from grader.sandbox import scratch

MAX_OPEN_FILES = 32
MAX_SHARED_FILES = 256
_MAX_TASKS = 256
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_prctl: Any = getattr(ctypes.CDLL(None), "prctl", None)


def restrict_files(is_shared: bool) -> None:
    """Turn off core dumps, and limit the size of a file and the number of open files."""
    lower(resource.RLIMIT_CORE, 0)
    lower(resource.RLIMIT_FSIZE, scratch.MAX_BYTES)
    lower(resource.RLIMIT_NOFILE, MAX_SHARED_FILES if is_shared else MAX_OPEN_FILES)


def restrict_processes() -> None:
    """Limit the total number of processes and threads that the current user may have."""
    lower(resource.RLIMIT_NPROC, _MAX_TASKS)


def own_size() -> int:
    """Return the bytes of address space that this process uses now, or 0 if that is unknown.

    A submission's memory limit is added on top of this.
    """
    with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as sizes:
        return int(sizes.read().split()[0]) * resource.getpagesize()
    return 0


def restrict_memory(size: int) -> None:
    """Limit this process's address space to `size` bytes, on Linux."""
    if sys.platform == "linux":  # macOS ignores this limit, so the judge measures instead.
        lower(resource.RLIMIT_AS, size)


def lower(limit: int, value: int) -> None:
    """Set a resource's soft and hard limits to `value`, or to the hard limit if that is lower."""
    hard = resource.getrlimit(limit)[1]
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))


def adopt_orphans() -> None:
    """Have Linux make this process the parent of any descendant whose own parent ends."""
    _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def die_with(parent: int) -> None:
    """Have Linux kill this process when its parent ends. Exit now if `parent` has gone already."""
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)
