"""Chooses the CPU cores on which judges and hosts run. Linux only.

A judge and its host take turns. A turn takes a third of the time if both use one core, because no
other core has to be woken up.
"""

import contextlib
import ctypes
import os
from collections.abc import Sequence

_current_core = ctypes.CDLL(None).sched_getcpu
_cores_before_sharing: set[int] = set()
"""The cores that this process may use again after `stop_sharing`. It is empty if it shares none."""


def free_core(taken: Sequence[int | None]) -> int:
    """Return the CPU core with the fewest workers. `taken` lists the core of each worker."""
    cores = sorted(_cores_before_sharing or os.sched_getaffinity(0))
    # Start from the core that this process is on, so that two commands choose different cores.
    current = _current_core()
    first = cores.index(current) if current in cores else 0
    return min(cores[first:] + cores[:first], key=taken.count)


def share_core_with(host: int) -> None:
    """Keep a host and this process on the core that this process is on, until `stop_sharing`."""
    if not _cores_before_sharing:
        _cores_before_sharing.update(os.sched_getaffinity(0))
    with contextlib.suppress(OSError):  # If this is refused, grading is only slower.
        core = {_current_core()}
        os.sched_setaffinity(host, core)
        os.sched_setaffinity(0, core)


def stop_sharing() -> None:
    """Let this process use all of its cores again. A child process would inherit the limit."""
    if _cores_before_sharing:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, _cores_before_sharing)
        _cores_before_sharing.clear()
