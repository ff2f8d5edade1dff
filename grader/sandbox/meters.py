"""Measures a process's CPU time, threads and memory from outside, so that it cannot fake them."""

import contextlib
import io
import mmap
import os
import sys
import time
from typing import Protocol

_PF_EXITING = 0x4
_PAGE = mmap.PAGESIZE
_TICKS_PER_SECOND = 100
"""The unit of the CPU times in /proc, on every processor that we support."""
_NANOSECONDS_PER_APPLE_TICK = 125 / 3

# Positions in /proc/PID/stat, counted from the field that follows the program's name.
_STATE = 0
_FLAGS = 6
_THREADS = 17
_RESIDENT_PAGES = 21
_ALL_TICKS = slice(11, 15)
_CHILDREN_TICKS = slice(13, 15)


class Meter(Protocol):
    """Reads the resource usage of one process. There is an implementation for each system."""

    def times(self) -> tuple[float, float, float]:
        """Return three running totals, in seconds.

        They are the process's CPU time, the time that it was queued for a CPU, and the time that
        the measuring process was queued for one. The last two are 0 on systems that do not report
        them.
        """

    def size(self) -> tuple[int, int]:
        """Return the thread count and the resident bytes. Either is 0 if it is not measured."""

    def close(self) -> None: ...


class LinuxMeter:
    """Measures one process on Linux, by reading /proc."""

    def __init__(self, pid: int, is_uncapped: bool = False) -> None:
        """Start measuring the process `pid`.

        Pass `is_uncapped` to measure its memory too. That is needed for a JVM or a judge, whose
        address space cannot be limited tightly.
        """
        self._pid = pid
        self._is_uncapped = is_uncapped
        self._has_threads = is_uncapped
        self._queued_by_thread: dict[str, float] = {}
        self._clock = (~pid << 3) | 2  # What `clock_getcpuclockid` returns for this process.
        self._cpu = self._queued = self._judge_queued = 0.0
        self._schedstats: list[io.FileIO] = []  # Kept open, as every check reads them.
        with contextlib.suppress(OSError):
            self._schedstats = [io.FileIO(f"/proc/{each}/schedstat") for each in (pid, "self")]

    def times(self) -> tuple[float, float, float]:
        with contextlib.suppress(OSError):
            self._cpu = time.clock_gettime(self._clock)
            if self._schedstats:
                self._queued, self._judge_queued = map(_queued_seconds, self._schedstats)
            if self._has_threads:
                self._read_other_threads()
        return self._cpu, self._queued + sum(self._queued_by_thread.values()), self._judge_queued

    def _read_other_threads(self) -> None:
        for thread in os.listdir(f"/proc/{self._pid}/task"):
            if thread != str(self._pid):
                with io.FileIO(f"/proc/{self._pid}/task/{thread}/schedstat") as file:
                    self._queued_by_thread[thread] = _queued_seconds(file)

    def size(self) -> tuple[int, int]:
        try:
            status = _read_stat(self._pid)
        except OSError:
            return 0, 0
        threads = int(status[_THREADS])
        if threads != 1:
            self._has_threads = True
        resident = int(status[_RESIDENT_PAGES]) * _PAGE if self._is_uncapped else 0
        return threads, resident

    def close(self) -> None:
        while self._schedstats:
            self._schedstats.pop().close()

    def is_dying(self) -> bool:
        """Return whether the process has exited or is exiting."""
        try:
            return bool(int(_read_stat(self._pid)[_FLAGS]) & _PF_EXITING)
        except OSError:
            return True


class GroupMeter(LinuxMeter):
    """Measures a shared host together with the processes that it starts, as one process group.

    In a confined host, no process can leave the group.
    """

    def __init__(self, pid: int) -> None:
        super().__init__(pid, is_uncapped=True)
        self.processes = 0
        """How many live processes the host had started when `size` was last called."""
        self._others: list[int] = []
        self._queued_by_process: dict[int, float] = {}
        self._total = 0.0
        self._baseline_bytes = super().size()[1]
        """The memory that each fork starts with.

        It is shared with the template, so it is not counted.
        """

    def times(self) -> tuple[float, float, float]:
        cpu, queued, judge_queued = super().times()
        for pid in self._pid, *self._others:
            with contextlib.suppress(OSError):
                # Count each process and the children that it has waited for. The host's own time
                # is in `cpu` already.
                fields = _CHILDREN_TICKS if pid == self._pid else _ALL_TICKS
                cpu += sum(map(int, _read_stat(pid)[fields])) / _TICKS_PER_SECOND
                if pid != self._pid:
                    with io.FileIO(f"/proc/{pid}/schedstat") as file:
                        self._queued_by_process[pid] = _queued_seconds(file)
        self._total = max(self._total, cpu)
        return self._total, queued + sum(self._queued_by_process.values()), judge_queued

    def size(self) -> tuple[int, int]:
        """Find the group's current processes, and return their total threads and resident bytes."""
        threads = resident = self.processes = 0
        self._others.clear()
        for pid in (int(name) for name in os.listdir("/proc") if name.isdecimal()):
            with contextlib.suppress(OSError):
                if os.getpgid(pid) == self._pid:
                    status = _read_stat(pid)
                    if pid != self._pid:
                        self._others.append(pid)
                        if status[_STATE] != b"Z":  # A zombie has exited already.
                            self.processes += 1
                    threads += int(status[_THREADS])
                    resident += max(int(status[_RESIDENT_PAGES]) * _PAGE - self._baseline_bytes, 0)
        return threads, resident


def _read_stat(pid: int) -> list[bytes]:
    """Return the fields of /proc/PID/stat that follow the program's name."""
    with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
        return file.read(1024).rpartition(b")")[2].split()


def _queued_seconds(schedstat: io.FileIO) -> float:
    """Return the total time that a task has been queued for a CPU, from its schedstat file."""
    return int(os.pread(schedstat.fileno(), 99, 0).split()[1]) / 1e9


class PortableMeter:
    """Measures one process with psutil, on macOS and the BSDs."""

    def __init__(self, pid: int) -> None:
        import psutil

        self._process = psutil.Process(pid)
        self._psutil_error = psutil.Error
        self._cpu = 0.0
        # Under Rosetta, psutil up to 7.2 mistakes each tick of the CPU's clock for a nanosecond.
        is_undercounted = time.process_time() > 10 * sum(psutil.Process().cpu_times()[:2]) > 0
        self._scale = _NANOSECONDS_PER_APPLE_TICK if is_undercounted else 1

    def times(self) -> tuple[float, float, float]:
        with contextlib.suppress(self._psutil_error):
            self._cpu = self._scale * sum(self._process.cpu_times()[:2])
        return self._cpu, 0.0, 0.0

    def size(self) -> tuple[int, int]:
        try:
            return self._process.num_threads(), self._process.memory_info().rss
        except self._psutil_error:
            return 0, 0

    def close(self) -> None:
        """Do nothing, because this meter holds no open resource."""


def meter_for(pid: int, is_uncapped: bool, memory: int | None = None, processes: int = 1) -> Meter:
    """Return the right meter for a process on this system.

    On Windows the meter also limits the process to `memory` bytes and `processes` processes, if
    `memory` is given, and makes it end when this process does.
    """
    if sys.platform == "win32":
        from grader.sandbox.windows import JobObject

        return JobObject(pid, memory, processes)
    if sys.platform == "linux" and processes > 1:
        return GroupMeter(pid)
    return LinuxMeter(pid, is_uncapped) if sys.platform == "linux" else PortableMeter(pid)
