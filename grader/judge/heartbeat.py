"""Lets a worker see what its judge is doing, so that it can hold the judge to its limits."""

from multiprocessing.sharedctypes import RawArray
from typing import Any

from grader.results import TimeOut

SERIAL, CHECK, EXTRA, WAITED = range(4)
"""The positions in `Pulse.values`."""


class Pulse:
    """What a judge is doing, in memory that it shares with its worker."""

    def __init__(self) -> None:
        self.values = RawArray("d", 4)
        self.pipe: Any = None
        """In a judge: the pipe to its worker."""

    def tell(self, time_out: TimeOut) -> None:
        """Pass a time-out on to the worker, while the checks go on."""
        self.pipe.send(time_out)

    def begin(self, check: int | None = None, extra_seconds: float = 0.0) -> None:
        """Start a new allowance, for a hidden check or for the work between them."""
        self.values[CHECK], self.values[EXTRA] = -1 if check is None else check, extra_seconds
        self.values[SERIAL] += 1

    def note_waiting(self, seconds: float) -> None:
        """Time spent waiting for a host counts against that host's limits."""
        self.values[WAITED] += seconds
