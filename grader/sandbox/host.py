"""A running host as the judge sees it: messages in and out, under the limits.

CPU time decides, so a busy machine changes no score. Waiting is the backstop: the time
in which the host did not run, and neither it nor the judge stood in line for a processor.
"""

import signal
from abc import ABC, abstractmethod
from collections.abc import Callable
from operator import sub
from time import monotonic
from typing import TYPE_CHECKING, Any, NoReturn

from grader.course.model import Limits
from grader.errors import GraderError
from grader.hosts.python import OUT_OF_MEMORY
from grader.remote import wire
from grader.results import Outcome
from grader.sandbox import scratch
from grader.sandbox.meters import Meter

if TYPE_CHECKING:
    from grader.languages.java.jdk import Launch

TICK = 0.05
MAX_THREADS = 64
_START_SECONDS = 60


class Stopped(BaseException):
    """The submission gave no answer. Not an Exception, so `pytest.raises(Exception)` fails."""

    def __init__(self, outcome: Outcome, cause: str) -> None:
        super().__init__(cause)
        self.outcome = outcome
        self.cause = cause
        """Completes the sentence "Your code ...". Holds no text that the submission made."""


class Host(ABC):
    killable_only_by_others = False
    """A confined host can send no signal, so its death by SIGKILL is not the student's doing."""

    def __init__(self, meter: Meter, limits: Limits, folder: str, jvm: "Launch | None") -> None:
        self.alive = True
        self._jvm, self._is_ready = jvm, False
        self.heartbeat: Callable[[], None] = lambda: None
        """Called about every tick while the judge is talking to this host."""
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
            raise GraderError(f"The process that runs submissions {stopped.cause}.") from None

    def is_gone(self) -> bool:
        return not self.alive

    def allow(self, cpu: float, wait: float) -> None:
        """Start a new allowance, in seconds."""
        self._allowed = cpu + self._grace, wait
        self._start = self._meter.times()
        self._blocked = self._silent = 0.0

    def spent(self) -> float:
        """The seconds of CPU and of waiting that were used of the present allowance."""
        return sum(self._used()) if self.alive else self._final

    def strain(self) -> float:
        """The larger share that was used of the present allowance's two limits."""
        if not self.alive:
            return 0.0
        return max(used / limit for used, limit in zip(self._used(), self._allowed, strict=True))

    def _used(self) -> tuple[float, float]:
        cpu, queued, judge_queued = map(sub, self._meter.times(), self._start)
        # The judge may have stood in line for other work too, but a silent tick is certain.
        blocked = max(self._blocked - judge_queued, self._silent)
        return cpu, max(blocked - cpu - queued, 0.0)

    def send(self, message: list[Any]) -> None:
        if not self.alive:
            raise Stopped("error", "was restarted, so the objects that it made are gone")
        data = memoryview(wire.encode(message))
        while data:
            began = monotonic()
            try:
                data = data[self._write(data) :]
            except BrokenPipeError:
                self._died()
            self._account(began)

    def receive(self) -> list[Any]:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if searched > wire.MAX_BYTES:
                self.fail("error", f"gave back more than {wire.MAX_BYTES // 2**20} MB of data")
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
        if now - self._inspected >= TICK:
            self._inspected = now
            self.heartbeat()
            self._inspect()

    def _inspect(self) -> None:
        (cpu, waited), (cpu_limit, wait_limit) = self._used(), self._allowed
        if cpu > cpu_limit:
            self.fail(
                "timeout", f"was still running after {cpu_limit - self._grace:g} s of CPU time"
            )
        if waited > wait_limit:
            self.fail("timeout", f"was still waiting or asleep after {wait_limit:g} s")
        threads, resident = self._meter.size()
        if resident > self._limits.memory_bytes + (self._jvm.own_bytes if self._jvm else 0):
            self._out_of_memory()
        if threads > MAX_THREADS:
            self.fail("error", f"started more than {MAX_THREADS} threads")
        if not (self._jvm and self._jvm.is_compiler) and scratch.is_overfull(self.folder):
            megabytes = scratch.MAX_BYTES // 2**20
            self.fail("error", f"wrote more than {megabytes} MB or {scratch.MAX_ENTRIES} files")

    def _died(self) -> NoReturn:
        # A host that only closed its channel dies by our own SIGKILL, on the next line.
        exited = self._has_exited()
        status = self.stop()
        if status == OUT_OF_MEMORY:
            self._out_of_memory()
        if exited and self.killable_only_by_others and status == -9:
            raise GraderError("The process that ran the submission was killed from outside.")
        if self._jvm:
            self.fail("error", "ended the program, as System.exit does, without giving an answer")
        if status in (-signal.SIGSEGV, -signal.SIGABRT):
            self.fail("error", "crashed Python itself, which endless recursion can do")
        self.fail("error", "ended the Python process without giving an answer")

    def _out_of_memory(self) -> NoReturn:
        self.fail("memory", f"needed more than {self._limits.memory_mb} MB of memory")

    def garbled(self) -> NoReturn:
        self.fail("error", "sent the grader something that it cannot read")

    def fail(self, outcome: Outcome, cause: str) -> NoReturn:
        self.stop()
        raise Stopped(outcome, cause)

    def stop(self) -> int | None:
        if not self.alive:
            return None
        self._final = self.spent()
        self.alive = False
        return self._end()
