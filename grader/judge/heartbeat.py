"""Lets a worker see what its judge is doing, so that it can enforce the judge's time limits."""

from multiprocessing.sharedctypes import RawArray
from typing import Any, NamedTuple

from grader.results import TimeOut

_BEATS, _CHECK, _EXTRA_SECONDS, _WAITED_SECONDS = range(4)
_NO_CHECK = -1


class Activity(NamedTuple):
    """What a judge has reported about itself, at one moment."""

    beats: float
    """A counter that goes up each time the judge starts a new piece of work."""
    check: int | None
    """The number of the hidden check that is running, or None between checks."""
    extra_seconds: float
    """The time that the check's `timeout` marker adds to the judge's limits."""
    waited_seconds: float
    """The total time that has been spent waiting for hosts."""


class Heartbeat:
    """Memory that a judge shares with its worker, in which the judge reports its progress."""

    def __init__(self) -> None:
        self._values = RawArray("d", 4)
        self.pipe: Any = None
        """The pipe to the worker. It is set only in a judge."""

    def beat(self, check: int | None = None, extra_seconds: float = 0.0) -> None:
        """Report that the judge is starting a new piece of work, which restarts its time limits.

        `check` is the index of the hidden check that is starting, or None for work between checks.
        `extra_seconds` is added to the limits.
        """
        self._values[_CHECK] = _NO_CHECK if check is None else check
        self._values[_EXTRA_SECONDS] = extra_seconds
        self._values[_BEATS] += 1

    def note_waiting(self, seconds: float) -> None:
        """Record time spent waiting for a host, which the judge's time limits do not count."""
        self._values[_WAITED_SECONDS] += seconds

    def send_timeout(self, time_out: TimeOut) -> None:
        """Tell the worker at once that the submission timed out, before other checks have run."""
        self.pipe.send(time_out)

    def read(self) -> Activity:
        """Return what the judge has reported so far. The worker calls this."""
        beats, check, extra_seconds, waited_seconds = self._values[:]
        number = None if check == _NO_CHECK else int(check)
        return Activity(beats, number, extra_seconds, waited_seconds)
