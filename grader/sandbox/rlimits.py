"""The limits that a host on Linux or macOS puts on itself, before it sees a submission."""

import contextlib
import ctypes
import os
import resource
import signal
import sys

from grader.sandbox import scratch

MAX_OPEN_FILES = 32
_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None, use_errno=True)


def restrict(memory: int) -> None:
    """`memory` is the number of bytes that the submission may add to the interpreter's own."""
    lower(resource.RLIMIT_CORE, 0)
    lower(resource.RLIMIT_FSIZE, scratch.MAX_BYTES)
    lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    if sys.platform == "linux":  # macOS ignores this limit, so there the judge watches instead.
        with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as sizes:
            memory += int(sizes.read().split()[0]) * resource.getpagesize()
        lower(resource.RLIMIT_AS, memory)


def lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))


def die_with(parent: int) -> None:
    """Have Linux kill this process when its parent ends, however that happens."""
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)
