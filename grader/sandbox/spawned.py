"""Hosts that each start an interpreter of their own. Limits only; any system."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from typing import IO, Any

from grader.course.languages.base import Launch
from grader.course.model import Limits
from grader.course.needs import Needs
from grader.sandbox import scratch
from grader.sandbox.base import Sandbox, boot_command, boot_environment
from grader.sandbox.host_process import MAX_PROCESSES, SPARE_ADDRESSES, TICK, Host
from grader.sandbox.meters import meter_for

_FOR_PYTEST = 64 * 2**20


class SpawningSandbox(Sandbox):
    def __init__(self, reason: str, needs: Needs) -> None:
        super().__init__(needs)
        self._reason = reason

    @property
    def gaps(self) -> list[str]:
        return [self._reason]

    def _start(self, limits: Limits, jvm: Launch | None, is_shared: bool) -> Host:
        return SpawnedHost(limits, self.scratch, self._packages, jvm, is_shared)


class SpawnedHost(Host):
    """Threads do the reading and writing, because Windows cannot poll a pipe."""

    def __init__(
        self,
        limits: Limits,
        folder: str,
        packages: dict[str, Any],
        jvm: Launch | None,
        is_shared: bool,
    ) -> None:
        lifetime = int(4 * limits.total_seconds + limits.cpu_seconds) + 1
        memory = limits.memory_bytes + (jvm.own_bytes if jvm else 0)
        command = boot_command(
            "host",
            parent=os.getpid(),
            memory=memory + SPARE_ADDRESSES * is_shared,
            python=sys.executable if is_shared else "",
            lifetime=lifetime,
            packages=packages,
            program=jvm and jvm.command,
        )
        self._process = subprocess.Popen(
            # Windows sets the limits from outside. Elsewhere Python sets them, and becomes the JVM.
            jvm.command if jvm and sys.platform == "win32" else command,
            env=boot_environment(),
            cwd=folder,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        pid, processes = self._process.pid, 1 + MAX_PROCESSES * is_shared
        meter = meter_for(pid, jvm is not None, memory + _FOR_PYTEST * is_shared, processes)
        super().__init__(meter, limits, folder, jvm, pid * is_shared)
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        for pump, pipe in (
            (self._pump_in, self._process.stdout),
            (self._pump_out, self._process.stdin),
        ):
            threading.Thread(target=pump, args=(pipe,), daemon=True).start()

    def _pump_in(self, pipe: IO[bytes]) -> None:
        with pipe:
            chunk = None
            while chunk != b"":
                try:
                    chunk = pipe.read(2**16)
                except OSError:
                    chunk = b""
                while self.alive:
                    with contextlib.suppress(queue.Full):
                        self._incoming.put(chunk, timeout=TICK)
                        break

    def _pump_out(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while data := memoryview(self._outgoing.get()):
                while data:
                    data = data[pipe.write(data) :]

    def _write(self, data: memoryview) -> int:
        self._outgoing.put(bytes(data))
        return len(data)

    def _read(self) -> bytes | None:
        try:
            return self._incoming.get(timeout=TICK)
        except queue.Empty:
            return None

    def _has_exited(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=1)
        return self._process.returncode is not None

    def _end(self) -> int | None:
        self._meter.close()
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        status = self._process.wait()
        self._outgoing.put(b"")
        with contextlib.suppress(OSError):  # Windows may hold a dead process's files a moment.
            scratch.empty(self.folder)
        return status
