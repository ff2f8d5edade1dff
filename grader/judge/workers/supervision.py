"""Runs a task in a judge process, and enforces limits on its CPU time, waiting and memory.

The limits of a host do not cover what a test does with an answer. For example, `sum(answer)` never
ends if the answer is `range(10**18)`. Nothing inside the judge could interrupt that, so the worker
watches the judge from outside.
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
from grader.judge.heartbeat import Heartbeat
from grader.results import TimeOut
from grader.sandbox import processes
from grader.sandbox.base import Sandbox
from grader.sandbox.host_process import TICK
from grader.sandbox.meters import Meter, meter_for

_EXTRA_MEGABYTES = 512
"""The memory that a judge may use, on top of a submission's limit and its own size at the start."""
_UNWATCHED_SECONDS = 0.2
_GC_THRESHOLD = 20_000
"""The number of new objects after which a judge collects garbage. Most judges never reach it."""


class Overrun(Exception):
    """Raised when a judge has exceeded a limit, and must be killed."""

    def __init__(self, cause: Cause, check: int | None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.check = check
        """The number of the hidden check that the judge was running, or None."""


class JudgeProcess:
    """A worker's handle on one judge. The caller must call `end` when it is done with the judge."""

    def __init__(
        self,
        task: Callable[[], Any],
        heartbeat: Heartbeat,
        sandbox: Sandbox,
        inherited: Sequence[object],
    ) -> None:
        """Start a judge, which runs `task` at once.

        `inherited` are objects that a forked judge already has in its memory. A later task that is
        sent to the judge refers to them by index, instead of pickling them.
        """
        self._heartbeat = heartbeat
        self._inherited = inherited
        self._meter: Meter | None = None
        """The judge's meter. It stays open until `end`, as closing it kills a judge on Windows."""
        heartbeat.beat()
        self._process, self._pipe = processes.start(_run_judge, task, heartbeat, sandbox, inherited)

    def send_task(self, task: Callable[[], Any]) -> None:
        """Send the judge another task. The result of the previous task must have been received."""
        data = io.BytesIO()
        _Pickler(data, self._inherited).dump(task)
        self._heartbeat.beat()
        with contextlib.suppress(OSError):  # If the judge has died, `wait_for_result` reports it.
            self._pipe.send_bytes(data.getvalue())

    def wait_for_result(self, limits: Limits, on_time_out: Callable[[TimeOut], None]) -> Any:
        """Return the result of the judge's task, or raise the task's exception.

        Raise Overrun if the judge exceeds a limit, and GraderError if it dies.
        """
        try:
            while True:
                if not _is_readable(self._pipe, _UNWATCHED_SECONDS):  # Most are done by then.
                    self._meter = self._meter or meter_for(self._process.pid, is_uncapped=True)
                    _watch(self._meter, self._pipe, self._heartbeat, limits)
                outcome = self._pipe.recv()
                if not isinstance(outcome, TimeOut):
                    break
                on_time_out(outcome)
        except (EOFError, OSError):
            raise GraderError(processes.ENDED_MESSAGE) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def end(self) -> None:
        if self._meter:
            self._meter.close()
        processes.end(self._process, self._pipe)


def _run_judge(
    pipe: Any,
    task: Callable[[], Any],
    heartbeat: Heartbeat,
    sandbox: Sandbox,
    inherited: Sequence[object],
) -> None:
    """Run tasks and send back their results, until the worker kills this judge process."""
    heartbeat.pipe = pipe
    # Without this, the first garbage collection would copy every memory page of the worker's.
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD)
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
    """Pickles a task for a judge, without copying the objects that the judge got when it forked.

    Each of those is written as its index in the list `inherited`.
    """

    def __init__(self, file: io.BytesIO, inherited: Sequence[object]) -> None:
        super().__init__(file)
        self._numbers = {id(each): number for number, each in enumerate(inherited)}

    def persistent_id(self, value: object) -> int | None:
        return self._numbers.get(id(value))


class _Unpickler(pickle.Unpickler):
    """Unpickles a task in a judge, in which objects that the judge already has are given by index.

    The indexes refer to the list `inherited`, which the judge got when it was forked.
    """

    def __init__(self, file: io.BytesIO, inherited: Sequence[object]) -> None:
        super().__init__(file)
        self._inherited = inherited

    def persistent_load(self, number: int) -> object:
        return self._inherited[number]


def _watch(meter: Meter, pipe: Any, heartbeat: Heartbeat, limits: Limits) -> None:
    """Wait until the judge sends a message. Raise Overrun if it exceeds a limit before that."""
    megabytes = limits.memory_mb + _EXTRA_MEGABYTES
    max_bytes = megabytes * 2**20 + _own_bytes()
    beats = -1.0
    clock = cpu_at_beat = idle_at_beat = 0.0
    last_tick = monotonic()
    while not _is_readable(pipe, TICK):
        # A longer gap means that the worker itself was delayed or suspended, so it is capped.
        now = monotonic()
        clock += min(now - last_tick, 2 * TICK)
        last_tick = now
        cpu, queued, _ = meter.times()
        activity = heartbeat.read()
        idle = clock - cpu - queued - activity.waited_seconds
        if activity.beats != beats:
            beats, cpu_at_beat, idle_at_beat = activity.beats, cpu, idle
        extra = limits.total_seconds + activity.extra_seconds
        for used, limit in (
            (cpu - cpu_at_beat, limits.cpu_seconds + extra),
            (idle - idle_at_beat, limits.wait_seconds + extra),
        ):
            if used > limit:
                raise Overrun(Cause("check-too-slow", limit=limit), activity.check)
        if meter.size()[1] > max_bytes:
            raise Overrun(Cause("check-too-large", limit=megabytes), activity.check)


def _is_readable(pipe: Any, seconds: float) -> bool:
    """Wait up to `seconds` for a message on a pipe, and return whether one has come.

    On Linux this avoids the pipe's own `poll`. That runs far more Python code, and after a fork
    each memory page that it touches must be copied.
    """
    if sys.platform != "linux":
        return bool(pipe.poll(seconds))
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    return bool(waiting.poll(seconds * 1000))


def _own_bytes() -> int:
    """Return the worker's size in memory. A forked judge starts with all of it, suite data
    included.
    """
    if not os.path.exists("/proc/self/stat") or os.name != "posix":
        return 0
    with contextlib.closing(meter_for(os.getpid(), is_uncapped=True)) as meter:
        return meter.size()[1]
