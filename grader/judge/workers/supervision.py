"""Runs a task in a new judge, and holds it to limits of CPU, waiting and memory from outside.

A host's limits do not cover what a test does with an answer. `sum(answer)` never ends if the
answer is `range(10**18)`, and nothing inside the judge could interrupt it.
"""

import contextlib
import gc
import io
import os
import pickle
import select
import sys
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

from grader.causes import Cause
from grader.course.model import Limits
from grader.errors import GraderError
from grader.judge.heartbeat import CHECK, EXTRA, SERIAL, WAITED, Pulse
from grader.results import TimeOut
from grader.sandbox import processes
from grader.sandbox.base import Sandbox
from grader.sandbox.host_process import TICK
from grader.sandbox.meters import meter_for

_OWN_MEGABYTES = 512
"""What a judge may take, beyond a submission's allowance and what it had when it was started."""
_UNWATCHED_SECONDS = 0.2
_NEW_OBJECTS = 20_000
"""A judge collects garbage after making this many, which most never do."""


class Overrun(Exception):
    """A judge has been killed for passing a limit."""

    def __init__(self, cause: Cause, check: int | None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.check = check
        """The number of the hidden check that it was on, if any."""


class JudgeProcess:
    """A new judge, which starts on its task at once. The caller must `end` it."""

    def __init__(
        self, task: Callable[[], Any], pulse: Pulse, sandbox: Sandbox, inherited: Sequence[object]
    ) -> None:
        """A further task may refer to the `inherited` objects, which a fork has already."""
        self._pulse, self._inherited = pulse, inherited
        pulse.begin()
        self._process, self._pipe = processes.start(_run_judge, task, pulse, sandbox, inherited)

    def give(self, task: Callable[[], Any]) -> None:
        """A further task, once the last one's outcome has been taken."""
        _Pickler(data := io.BytesIO(), self._inherited).dump(task)
        self._pulse.begin()
        with contextlib.suppress(OSError):  # If it has died, `outcome` finds out.
            self._pipe.send_bytes(data.getvalue())

    def outcome(self, limits: Limits, on_time_out: Callable[[TimeOut], None]) -> Any:
        """Raises Overrun, or what the task raises."""
        try:
            while True:
                _watch(self._process.pid, self._pipe, self._pulse, limits)
                outcome = self._pipe.recv()
                if not isinstance(outcome, TimeOut):
                    break
                on_time_out(outcome)
        except (EOFError, OSError):
            raise GraderError(processes.ENDED) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def end(self) -> None:
        processes.end(self._process, self._pipe)


def _run_judge(
    pipe: Any, task: Callable[[], Any], pulse: Pulse, sandbox: Sandbox, inherited: Sequence[object]
) -> None:
    """The main function of a judge. It runs tasks until the worker kills it."""
    pulse.pipe = pipe
    gc.freeze()  # Or the first collection would copy each page that holds the worker's objects.
    gc.set_threshold(_NEW_OBJECTS)
    while True:
        try:
            try:
                outcome = task()
            finally:
                sandbox.stop()
        except Exception as error:
            outcome = processes.sendable(error)
        pipe.send(outcome)
        task = _Unpickler(io.BytesIO(pipe.recv_bytes()), inherited).load()


class _Pickler(pickle.Pickler):
    """It writes an inherited object as its number."""

    def __init__(self, file: io.BytesIO, inherited: Sequence[object]) -> None:
        super().__init__(file)
        self._numbers = {id(each): number for number, each in enumerate(inherited)}

    def persistent_id(self, value: object) -> int | None:
        return self._numbers.get(id(value))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, inherited: Sequence[object]) -> None:
        super().__init__(file)
        self._inherited = inherited

    def persistent_load(self, number: int) -> object:
        return self._inherited[number]


def _watch(judge: int, pipe: Any, pulse: Pulse, limits: Limits) -> None:
    """Returns once there is something to read."""
    if _is_readable(pipe, _UNWATCHED_SECONDS):  # Most judges are done by then.
        return
    megabytes = limits.memory_mb + _OWN_MEGABYTES
    most_bytes = megabytes * 2**20 + _own_bytes()
    with contextlib.closing(meter_for(judge, is_uncapped=True)) as meter:
        serial, clock, start, last = -1.0, 0.0, (0.0, 0.0), monotonic()
        while not _is_readable(pipe, TICK):
            # Any longer than this means that the worker itself was held up or suspended.
            clock, last = clock + min(monotonic() - last, 2 * TICK), monotonic()
            (cpu, queued, _), values = meter.times(), pulse.values[:]
            idle = clock - cpu - queued - values[WAITED]
            if values[SERIAL] != serial:
                serial, start = values[SERIAL], (cpu, idle)
            check = None if values[CHECK] < 0 else int(values[CHECK])
            extra = limits.total_seconds + values[EXTRA]
            for used, limit in (
                (cpu - start[0], limits.cpu_seconds),
                (idle - start[1], limits.wait_seconds),
            ):
                if used > limit + extra:
                    raise Overrun(Cause("check-too-slow", limit=limit + extra), check)
            if meter.size()[1] > most_bytes:
                raise Overrun(Cause("check-too-large", limit=megabytes), check)


def _is_readable(pipe: Any, seconds: float) -> bool:
    """The pipe's own `poll` runs far more code, and each page that it touches must be copied."""
    if sys.platform != "linux":
        return bool(pipe.poll(seconds))
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    return bool(waiting.poll(seconds * 1000))


def _own_bytes() -> int:
    """A fork starts with the worker's memory, and that holds the suite's data."""
    if not os.path.exists("/proc/self/stat") or os.name != "posix":
        return 0
    with contextlib.closing(meter_for(os.getpid(), is_uncapped=True)) as meter:
        return meter.size()[1]
