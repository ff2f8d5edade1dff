"""The `Sandbox` base class, which starts and stops the processes that run students' code.

There are two kinds: `forked.py` confines its hosts on Linux, and `spawned.py` works anywhere.
"""

import contextlib
import json
import os
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from grader import HASH_SEED
from grader.course.inference import Needs
from grader.course.languages.base import Launch
from grader.course.model import Limits
from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.host_process import Host

_COMPILER_LIMITS = Limits(cpu_seconds=30, wait_seconds=60, total_seconds=20_000)
FALLBACK_USER_VARIABLE = "_PLYGRADE_FALLBACK_USER"
"""The environment variable with the user id that hosts run as if they cannot be confined."""
_MIN_FREE_BYTES = 2**18
_HERE = os.path.dirname(os.path.abspath(__file__))
# An interpreter may need these environment variables to start. The host then clears them too.
_INHERITED_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")


class Sandbox(ABC):
    """Starts hosts, the processes that run students' code, one at a time.

    Each host gets an empty scratch folder, which is the only folder that it may write to.
    """

    def __init__(self, needs: Needs) -> None:
        """Make the temporary folders. Raise UsageError if a package in `needs` is missing."""
        self._needs = Needs()
        self._packages: dict[str, Any] = {"origins": {}, "roots": [], "plugins": []}
        self._locate_packages(needs)
        try:
            self.scratch = os.path.realpath(tempfile.mkdtemp(prefix="plygrade-"))
            self.judges_folder = os.path.realpath(tempfile.mkdtemp(prefix="plygrade-"))
            """A temporary folder for the judge, which no host can reach."""
        except OSError as error:
            raise no_space_error(error.strerror) from error
        self.on_waiting: Callable[[float], None] = _ignore
        """A callback that regularly gets the seconds spent waiting for hosts since its last call.
        """
        self._host: Host | None = None
        self._compiler: Host | None = None

    @property
    @abstractmethod
    def gaps(self) -> list[str]:
        """Return the reasons, if any, why hosts are not fully confined here."""

    @property
    def plugins(self) -> list[str]:
        """Return the module names of the pytest plugins that come with the allowed packages."""
        return list(self._packages["plugins"])

    def provide(self, needs: Needs) -> None:
        """Let later hosts import the packages in `needs`. Raise UsageError if one is missing."""
        if needs != self._needs:
            self.stop()
            self._stop_compiler()
            self._locate_packages(needs)
            self._renew()

    def _locate_packages(self, needs: Needs) -> None:
        if needs != self._needs:
            from grader.sandbox.packages import locate

            self._packages, self._needs = locate(needs), needs

    def _renew(self) -> None:  # noqa: B027
        """Restart anything that depends on the allowed packages, after those have changed."""

    def start(self, limits: Limits, jvm: Launch | None = None, is_shared: bool = False) -> Host:
        """Stop the current host, and return a new one that is ready to load a submission.

        With `jvm` the host runs Java. With `is_shared` it runs pytest beside the submission.
        """
        self.stop()
        self._host = self._start(limits, jvm, is_shared)
        self._host.on_waiting = self.on_waiting
        self._host.await_ready()
        return self._host

    @abstractmethod
    def _start(self, limits: Limits, jvm: Launch | None, is_shared: bool) -> Host:
        """Launch a new host process, without waiting for it to be ready."""

    def start_compiler(self, jvm: Launch, wait: bool) -> Host:
        """Return the Java compiler's process, and start it first if it is not running.

        One compiler can serve all submissions, because it never runs their code.
        """
        if self._compiler is None or self._compiler.is_gone():
            self._stop_compiler()
            self._compiler = self._start(_COMPILER_LIMITS, jvm, False)
        if wait:
            self._compiler.await_ready()
        return self._compiler

    def compile(self, jvm: Launch, texts: dict[str, str]) -> list[Any]:
        """Compile Java source texts, by file name, and return the compiler's reply message.

        Raise Stopped if the compiler dies or exceeds a limit.
        """
        compiler = self.start_compiler(jvm, wait=True)
        compiler.on_waiting = self.on_waiting
        compiler.set_time_limits(_COMPILER_LIMITS.cpu_seconds, _COMPILER_LIMITS.wait_seconds)
        compiler.send(["compile", texts])
        return compiler.receive()

    def _stop_compiler(self) -> None:
        compiler, self._compiler = self._compiler, None
        if compiler:
            compiler.stop()

    def stop(self) -> None:
        """Stop the current host, if there is one."""
        if self._host is not None:
            self._host.stop()
            self._host = None

    def recover(self) -> None:
        """Make the sandbox usable again, after a forked judge was killed while using it."""
        with contextlib.suppress(OSError):
            scratch.empty(self.scratch)

    def check_disk_space(self) -> None:
        """Raise GraderError if the disk is so full that this could have made a submission fail."""
        import shutil

        disk = shutil.disk_usage(self.scratch)
        if disk.total and disk.free < _MIN_FREE_BYTES:
            raise no_space_error("The disk is full")

    def close(self) -> None:
        """Stop the host and the compiler, and remove the temporary folders."""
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


def no_space_error(cause: str | None) -> GraderError:
    """Return the error to raise when temporary files cannot be written."""
    return GraderError(
        f"Cannot write temporary files: {cause}. "
        "Free some disk space, or set TMPDIR to a folder that can be written."
    )


def boot_command(role: str, paths: Sequence[str] = (), **settings: Any) -> list[str]:
    """Return the command line that starts `boot.py` in a clean interpreter.

    `role` is "template" or "host". `paths` are extra folders to import from during start-up.
    """
    # In a virtual environment on Windows, sys.executable only launches the real interpreter.
    python = sys._base_executable if sys.platform == "win32" else sys.executable  # type: ignore[attr-defined,unused-ignore]
    settings["paths"] = [os.path.dirname(os.path.dirname(_HERE)), *paths]
    settings["kept"] = [name for name in _INHERITED_VARIABLES if name in os.environ]
    script = os.path.join(_HERE, "boot.py")
    return [python, "-S", "-s", "-X", "utf8", "-W", "ignore", script, role, json.dumps(settings)]


def boot_environment() -> dict[str, str]:
    """Return the few environment variables that the template or a spawned host starts with."""
    inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    # Each further malloc arena would take 64 MB of a threaded program's address space.
    return {**inherited, "PYTHONHASHSEED": HASH_SEED, "MALLOC_ARENA_MAX": "1"}
