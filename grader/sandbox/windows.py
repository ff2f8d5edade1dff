"""Limits and measures a process on Windows, by putting it in a Job Object.

The job limits memory and the number of processes. Windows ends the job when its last handle is
closed, so no host outlives the grader.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_int64, c_size_t, c_uint32, c_void_p

assert sys.platform == "win32"

_EXTENDED_LIMITS = 9
_ACTIVE_PROCESS, _PROCESS_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x8, 0x100, 0x400, 0x2000
_SET_QUOTA, _TERMINATE, _QUERY = 0x100, 0x1, 0x400
_QUERY_THREAD = 0x40
_INTERPRETER_BYTES = 32 * 2**20
_TIME_UNITS_PER_SECOND = 10**7

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("priorities", c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("basic", _BasicLimits),
        ("io_counters", c_int64 * 6),
        ("process_memory", c_size_t),
        ("other_memory", c_size_t * 3),
    )


class _MemoryCounters(ctypes.Structure):
    _fields_ = (
        ("header", c_uint32 * 2),
        ("peak_resident", c_size_t),
        ("resident", c_size_t),
        ("others", c_size_t * 6),
    )


class JobObject:
    """A Windows Job Object with one process in it. It also serves as that process's meter."""

    def __init__(self, pid: int, memory: int | None, processes: int) -> None:
        """Put the process `pid` in a new job.

        If `memory` is None, no limits are set. That is for a judge, which starts hosts and is only
        measured.
        """
        self._job = c_void_p(_kernel.CreateJobObjectW(None, None))
        self._process = c_void_p(_kernel.OpenProcess(_SET_QUOTA | _TERMINATE | _QUERY, False, pid))
        limits = _ExtendedLimits()
        limits.basic.flags = _NO_CRASH_DIALOG | _KILL_ON_CLOSE
        if memory is not None:
            limits.process_memory = memory + _INTERPRETER_BYTES
            limits.basic.processes = processes
            limits.basic.flags |= _ACTIVE_PROCESS | _PROCESS_MEMORY
        if not (
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            and _kernel.AssignProcessToJobObject(self._job, self._process)
        ):
            raise ctypes.WinError(ctypes.get_last_error())
        self._thread = c_void_p()
        next_thread = ctypes.WinDLL("ntdll").NtGetNextThread
        next_thread(self._process, None, _QUERY_THREAD, 0, 0, ctypes.byref(self._thread))

    def times(self) -> tuple[float, float, float]:
        """Return the process's CPU seconds, and two zeros for the queue times that Windows lacks.

        Wine reports no time for another process, but it does for that process's first thread.
        """
        process = _seconds(_kernel.GetProcessTimes, self._process)
        return max(process, _seconds(_kernel.GetThreadTimes, self._thread)), 0.0, 0.0

    def size(self) -> tuple[int, int]:
        """Return 0 for the threads, which are not counted, and the process's resident bytes.

        Memory is measured as well as limited, because Wine accepts a job's memory limit and then
        ignores it.
        """
        counters = _MemoryCounters()
        _kernel.K32GetProcessMemoryInfo(
            self._process, ctypes.byref(counters), ctypes.sizeof(counters)
        )
        return 0, max(counters.resident - _INTERPRETER_BYTES, 0)

    def close(self) -> None:
        """Kill all the processes in the job, and close its handles."""
        _kernel.TerminateJobObject(self._job, 1)
        for handle in (self._thread, self._process, self._job):
            _kernel.CloseHandle(handle)


def _seconds(get_times: Callable[..., int], handle: c_void_p) -> float:
    created, exited, system, user = (c_int64() for _ in range(4))
    get_times(handle, *map(ctypes.byref, (created, exited, system, user)))
    return (system.value + user.value) / _TIME_UNITS_PER_SECOND
