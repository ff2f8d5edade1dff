"""What the two ways of starting a host have in common."""

import contextlib
import json
import os
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from grader import HASH_SEED
from grader.course.languages.base import Launch
from grader.course.model import Limits
from grader.course.needs import Needs
from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.host_process import Host

_COMPILING = Limits(cpu_seconds=30, wait_seconds=60, total_seconds=20_000)
FALLBACK_USER = "_PLYGRADE_FALLBACK_USER"
_LEAST_ROOM = 2**18
_HERE = os.path.dirname(os.path.abspath(__file__))
# What an interpreter may need in order to start at all. The host clears even these.
_PASSED_ON = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")


class Sandbox(ABC):
    """Starts hosts, one at a time, each with an empty scratch folder."""

    def __init__(self, needs: Needs) -> None:
        """Raises UsageError if a package is missing."""
        self._needs = Needs()
        self._packages: dict[str, Any] = {"origins": {}, "roots": [], "plugins": []}
        self._locate(needs)
        try:
            self.scratch = os.path.realpath(tempfile.mkdtemp(prefix="plygrade-"))
            self.judges_folder = os.path.realpath(tempfile.mkdtemp(prefix="plygrade-"))
            """A temporary folder for the judge, which no host can reach."""
        except OSError as error:
            raise no_room(error.strerror) from error
        self.on_waiting: Callable[[float], None] = _ignore
        """Is told now and then how long the caller has waited for hosts since the last time."""
        self._host: Host | None = None
        self._compiler: Host | None = None

    @property
    @abstractmethod
    def gaps(self) -> list[str]:
        """Why confinement is less than full."""

    @property
    def plugins(self) -> list[str]:
        """The modules of the pytest plugins that came with the packages."""
        return list(self._packages["plugins"])

    def provide(self, needs: Needs) -> None:
        """Let hosts from now on import these packages. Raises UsageError if one is missing."""
        if needs != self._needs:
            self.stop()
            self._stop_compiler()
            self._locate(needs)
            self._renew()

    def _locate(self, needs: Needs) -> None:
        if needs != self._needs:
            from grader.sandbox.packages import locate

            self._packages, self._needs = locate(needs), needs

    def _renew(self) -> None:  # noqa: B027
        """The packages have changed."""

    def start(self, limits: Limits, jvm: Launch | None = None, is_shared: bool = False) -> Host:
        """A new host, ready to load a submission. The one before it is stopped."""
        self.stop()
        self._host = self._start(limits, jvm, is_shared)
        self._host.on_waiting = self.on_waiting
        self._host.await_ready()
        return self._host

    @abstractmethod
    def _start(self, limits: Limits, jvm: Launch | None, is_shared: bool) -> Host: ...

    def start_compiler(self, jvm: Launch, wait: bool) -> Host:
        """Unless it is running. It serves every submission, since it runs none of them."""
        if self._compiler is None or self._compiler.is_gone():
            self._stop_compiler()
            self._compiler = self._start(_COMPILING, jvm, False)
        if wait:
            self._compiler.await_ready()
        return self._compiler

    def compile(self, jvm: Launch, texts: dict[str, str]) -> list[Any]:
        """The Java compiler's reply. Raises Stopped."""
        compiler = self.start_compiler(jvm, wait=True)
        compiler.on_waiting = self.on_waiting
        compiler.allow(_COMPILING.cpu_seconds, _COMPILING.wait_seconds)
        compiler.send(["compile", texts])
        return compiler.receive()

    def _stop_compiler(self) -> None:
        compiler, self._compiler = self._compiler, None
        if compiler:
            compiler.stop()

    def stop(self) -> None:
        if self._host is not None:
            self._host.stop()
            self._host = None

    def recover(self) -> None:
        """Start over, after a fork that was using this sandbox has been killed."""
        with contextlib.suppress(OSError):
            scratch.empty(self.scratch)

    def check_room(self) -> None:
        """Raises GraderError if a full disk could be why a submission failed."""
        import shutil

        disk = shutil.disk_usage(self.scratch)
        if disk.total and disk.free < _LEAST_ROOM:
            raise no_room("The disk is full")

    def close(self) -> None:
        self.stop()
        self._stop_compiler()
        scratch.remove(self.scratch)
        scratch.remove(self.judges_folder)

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _ignore(seconds: float) -> None:
    pass


def no_room(cause: str | None) -> GraderError:
    return GraderError(
        f"Cannot write temporary files: {cause}. "
        "Free some disk space, or set TMPDIR to a folder that can be written."
    )


def boot_command(role: str, paths: Sequence[str] = (), **settings: Any) -> list[str]:
    # In a virtual environment on Windows, sys.executable only launches the real interpreter.
    python = sys._base_executable if sys.platform == "win32" else sys.executable  # type: ignore[attr-defined,unused-ignore]
    settings["paths"] = [os.path.dirname(os.path.dirname(_HERE)), *paths]
    settings["kept"] = [name for name in _PASSED_ON if name in os.environ]
    script = os.path.join(_HERE, "boot.py")
    return [python, "-S", "-s", "-X", "utf8", "-W", "ignore", script, role, json.dumps(settings)]


def boot_environment() -> dict[str, str]:
    passed_on = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    # Each further malloc arena would take 64 MB of a threaded program's address space.
    return {**passed_on, "PYTHONHASHSEED": HASH_SEED, "MALLOC_ARENA_MAX": "1"}
