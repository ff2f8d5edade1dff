"""The sandbox for any system: each host is a new interpreter, with limits but no confinement."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from typing import IO, Any

from grader.course.inference import Needs
from grader.course.languages.base import Launch
from grader.course.model import Limits
from grader.sandbox import scratch
from grader.sandbox.base import Sandbox, boot_command, boot_environment
from grader.sandbox.host_process import MAX_PROCESSES, READ_BYTES, SPARE_ADDRESSES, TICK, Host
from grader.sandbox.meters import meter_for

_PYTEST_BYTES = 64 * 2**20


class SpawningSandbox(Sandbox):
    """A sandbox that starts a new interpreter for each host."""

    def __init__(self, reason: str, needs: Needs) -> None:
        """Open the sandbox. `reason` tells the user why hosts are not fully confined."""
        super().__init__(needs)
        self._reason = reason

    @property
    def gaps(self) -> list[str]:
        return [self._reason]

    def _start(self, limits: Limits, jvm: Launch | None, is_shared: bool) -> Host:
        return SpawnedHost(limits, self.scratch, self._packages, jvm, is_shared)


class SpawnedHost(Host):
    """A host in a subprocess. Two threads read and write its pipes, which Windows cannot poll."""

    def __init__(
        self,
        limits: Limits,
        folder: str,
        packages: dict[str, Any],
        jvm: Launch | None,
        is_shared: bool,
    ) -> None:
        # This CPU limit is a last resort, for a host whose judge is no longer there to stop it.
        lifetime = int(4 * limits.total_seconds + limits.cpu_seconds) + 1
        memory = limits.memory_bytes + (jvm.overhead_bytes if jvm else 0)
        command = boot_command(
            "host",
            parent=os.getpid(),
            memory=memory + SPARE_ADDRESSES if is_shared else memory,
            python=sys.executable if is_shared else "",
            lifetime=lifetime,
            packages=packages,
            program=jvm.command if jvm else None,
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
        pid = self._process.pid
        if is_shared:
            meter = meter_for(pid, jvm is not None, memory + _PYTEST_BYTES, 1 + MAX_PROCESSES)
        else:
            meter = meter_for(pid, jvm is not None, memory)
        super().__init__(meter, limits, folder, jvm, pid if is_shared else 0)
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        stdout, stdin = self._process.stdout, self._process.stdin
        threading.Thread(target=self._keep_reading, args=(stdout,), daemon=True).start()
        threading.Thread(target=self._keep_writing, args=(stdin,), daemon=True).start()

    def _keep_reading(self, pipe: IO[bytes]) -> None:
        with pipe:
            chunk = None
            while chunk != b"":
                try:
                    chunk = pipe.read(READ_BYTES)
                except OSError:
                    chunk = b""
                while self.alive:
                    with contextlib.suppress(queue.Full):
                        self._incoming.put(chunk, timeout=TICK)
                        break

    def _keep_writing(self, pipe: IO[bytes]) -> None:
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
        with contextlib.suppress(OSError):  # Windows may briefly lock a dead process's files.
            scratch.empty(self.folder)
        return status
