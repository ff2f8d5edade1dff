"""Chooses the CPU cores on which judges and hosts run. Linux only.

A judge and its host take turns. A turn takes a third of the time if both use one core, because no
other core has to be woken up.
"""

import contextlib
import ctypes
import os
from collections.abc import Sequence

_current_core = ctypes.CDLL(None).sched_getcpu


def free_core(taken: Sequence[int | None]) -> int:
    """Return the CPU core with the fewest workers. `taken` lists the core of each worker."""
    cores = sorted(os.sched_getaffinity(0))
    # Start from the core that this process is on, so that two commands choose different cores.
    current = _current_core()
    first = cores.index(current) if current in cores else 0
    return min(cores[first:] + cores[:first], key=taken.count)


class SharedCore:
    """Keeps this process and a host on the core that this process is on, until `release`."""

    def __init__(self, host: int) -> None:
        self._cores_before = os.sched_getaffinity(0)
        with contextlib.suppress(OSError):  # If this is refused, grading is only slower.
            core = {_current_core()}
            os.sched_setaffinity(host, core)
            os.sched_setaffinity(0, core)

    def release(self) -> None:
        """Let this process use all of its cores again."""
        if len(self._cores_before) > 1:  # If not, a second host must not undo the first's release.
            with contextlib.suppress(OSError):
                os.sched_setaffinity(0, self._cores_before)
