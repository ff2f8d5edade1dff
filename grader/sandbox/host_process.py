"""A running host as the judge sees it: messages in and out, under the limits.

CPU time decides, so a busy machine changes no score. Waiting is the backstop: the time
in which the host did not run, and neither it nor the judge stood in line for a processor.
"""

import contextlib
import os
import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from operator import sub
from time import monotonic
from typing import Any, NoReturn

from grader.causes import Cause, Stopped
from grader.course.languages.base import Launch
from grader.course.model import Limits
from grader.errors import GraderError
from grader.host.protocol import wire
from grader.host.python import OUT_OF_MEMORY
from grader.sandbox import scratch
from grader.sandbox.meters import Meter

TICK = 0.05
MAX_THREADS, MAX_SHARED_THREADS, MAX_PROCESSES = 64, 256, 16
SPARE_ADDRESSES = 2**31
"""For the stacks of a shared host's threads. Its memory is watched from outside."""
_START_SECONDS = 60


class Host(ABC):
    killable_only_by_others = False
    """A confined host can send no signal, so its death by SIGKILL is not the student's doing."""

    def __init__(
        self, meter: Meter, limits: Limits, folder: str, jvm: Launch | None, group: int = 0
    ) -> None:
        """`group` is the id of a shared host, and so of the group of all that it starts."""
        self.alive, self._group = True, group
        self._jvm, self._is_ready = jvm, False
        self.on_waiting: Callable[[float], None] = lambda seconds: None
        self._unreported = 0.0
        self._given = 0, 0
        self._meter = meter
        self._limits = limits
        self.folder = folder
        self._buffer = bytearray()
        self._inspected = monotonic()
        self._final = 0.0
        self._grace = jvm.own_seconds if jvm else 0.0
        self.allow(_START_SECONDS, _START_SECONDS)

    @abstractmethod
    def _write(self, data: memoryview) -> int:
        """Send some of `data`, waiting at most a tick. Gives the number of bytes sent."""

    @abstractmethod
    def _read(self) -> bytes | None:
        """Some bytes: None if a tick passed without any, and empty at the end."""

    @abstractmethod
    def _has_exited(self) -> bool:
        """Whether the process has ended, or is about to. Asked when its channel closes."""

    @abstractmethod
    def _end(self) -> int | None:
        """Kill the process and clean up after it. Gives its exit status."""

    def await_ready(self) -> None:
        try:
            self._is_ready = self._is_ready or bool(self.receive())
        except Stopped as stopped:
            raise GraderError(
                f"The process that runs submissions {stopped.cause.phrase}."
            ) from None

    def is_gone(self) -> bool:
        return not self.alive

    def give(self, folder: str, files: Mapping[str, bytes]) -> None:
        """Put files in its scratch folder, by their paths from `folder`. Raises OSError."""
        self._given = scratch.fill(self.folder, folder, files)

    def signal(self, process: int, number: int) -> None:
        """For a shared host, which can send none itself. It reaches only that host's processes."""
        if sys.platform == "linux" and 0 < process < 2**31 and 0 < number < signal.SIGRTMIN:
            with contextlib.suppress(OSError):
                is_fatal = process == self._group and number == signal.SIGKILL
                if os.getpgid(process) == self._group and not is_fatal:
                    os.kill(process, number)

    def kill_group(self) -> None:
        if sys.platform != "win32" and self._group:
            with contextlib.suppress(OSError):
                os.killpg(self._group, signal.SIGKILL)

    def allow(self, cpu: float, wait: float) -> None:
        """Start a new allowance, in seconds."""
        self._allowed = cpu + self._grace, wait
        self._start = self._meter.times()
        self._blocked = self._silent = self._excused = 0.0

    def excuse(self, seconds: float) -> None:
        """This much of its CPU time goes on the boundary's work, and is not the submission's."""
        self._excused += seconds

    def spent(self) -> float:
        """The seconds of CPU and of waiting that were used of the present allowance."""
        return sum(self._used()) if self.alive else self._final

    def usage(self) -> tuple[float, float]:
        """What `spent` gives, and the larger share that was used of the allowance's two limits."""
        if not self.alive:
            return self._final, 0.0
        (cpu, waited), (cpu_limit, wait_limit) = self._used(), self._allowed
        return cpu + waited, max(cpu / cpu_limit, waited / wait_limit)

    def _used(self) -> tuple[float, float]:
        cpu, queued, judge_queued = map(sub, self._meter.times(), self._start)
        # The judge may have stood in line for other work too, but a silent tick is certain.
        blocked = max(self._blocked - judge_queued, self._silent)
        return max(cpu - self._excused, 0.0), max(blocked - cpu - queued, 0.0)

    def send(self, message: list[Any]) -> None:
        if not self.alive:
            raise Stopped(Cause("restarted"))
        data = memoryview(wire.encode(message))
        while data:
            began = monotonic()
            try:
                data = data[self._write(data) :]
            except BrokenPipeError:
                self._died()
            self._account(began)

    @property
    def has_message(self) -> bool:
        """Whether `receive` has one to give without waiting."""
        return b"\n" in self._buffer

    def receive(self) -> list[Any]:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if searched > wire.MAX_BYTES:
                self.fail(Cause("answer-too-large", limit=wire.MAX_BYTES // 2**20))
            began = monotonic()
            chunk = self._read()
            if chunk == b"":
                self._died()
            if chunk is None:
                self._silent += TICK
            else:
                self._buffer += chunk
            self._account(began)
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        try:
            return wire.decode(line)
        except wire.WireError:
            self.garbled()

    def _account(self, began: float) -> None:
        now = monotonic()
        # Any more than this means that the judge itself was held up or suspended.
        self._blocked += min(now - began, 2 * TICK)
        self._unreported += now - began
        if now - self._inspected >= TICK:
            self.on_waiting(self._unreported)
            self._inspected, self._unreported = now, 0.0
            self._inspect()

    def _inspect(self) -> None:
        (cpu, waited), (cpu_limit, wait_limit) = self._used(), self._allowed
        if cpu > cpu_limit:
            self.fail(Cause("cpu", limit=round(cpu_limit - self._grace, 6)))
        if waited > wait_limit:
            self.fail(Cause("waiting", limit=wait_limit))
        threads, resident = self._meter.size()
        if resident > self._limits.memory_bytes + (self._jvm.own_bytes if self._jvm else 0):
            self._out_of_memory()
        if getattr(self._meter, "processes", 0) > MAX_PROCESSES:
            self.fail(Cause("processes", limit=MAX_PROCESSES))
        if threads > (most := MAX_SHARED_THREADS if self._group else MAX_THREADS):
            self.fail(Cause("threads", limit=most))
        has_folder = not (self._jvm and self._jvm.is_compiler)
        if has_folder and scratch.is_overfull(self.folder, self._given):
            self.fail(Cause("disk", amount=scratch.MAX_ENTRIES, limit=scratch.MAX_BYTES // 2**20))

    def _died(self) -> NoReturn:
        # A host that only closed its channel dies by our own SIGKILL, on the next line.
        exited = self._has_exited()
        status = self.stop()
        if status == OUT_OF_MEMORY:
            self._out_of_memory()
        if exited and self.killable_only_by_others and status == -9:
            raise GraderError("The process that ran the submission was killed from outside.")
        if self._jvm:
            self.fail(Cause("ended", "Java", advice="System.exit does that."))
        has_crashed = status in (-signal.SIGSEGV, -signal.SIGABRT)
        self.fail(Cause("crashed" if has_crashed else "ended", "Python"))

    def _out_of_memory(self) -> NoReturn:
        self.fail(Cause("memory", limit=self._limits.memory_mb))

    def garbled(self) -> NoReturn:
        self.fail(Cause("garbled"))

    def fail(self, cause: Cause) -> NoReturn:
        self.stop()
        raise Stopped(cause)

    def stop(self) -> int | None:
        if not self.alive:
            return None
        self._final = self.spent()
        self.alive = False
        return self._end()
