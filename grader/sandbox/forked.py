"""The sandbox for Linux: each host is forked from a clean template process, and then confined."""

import json
import os
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.course.inference import Needs
from grader.course.languages.base import Launch
from grader.course.model import Limits
from grader.errors import GraderError, NoScore
from grader.sandbox import cores, scratch
from grader.sandbox.base import (
    FALLBACK_USER_VARIABLE,
    Sandbox,
    boot_command,
    boot_environment,
    no_space_error,
)
from grader.sandbox.host_process import READ_BYTES, SPARE_ADDRESSES, TICK, Host
from grader.sandbox.meters import GroupMeter, LinuxMeter

_REPLY_TIMEOUT_SECONDS = 120


class ForkingSandbox(Sandbox):
    """A sandbox that asks a template process to fork its hosts. See `template.py`.

    The template starts up in the background, while the caller collects the suite.
    """

    def __init__(self, private: Sequence[Path], needs: Needs) -> None:
        super().__init__(needs)
        self._private = list(map(str, private))
        self._start_template()

    def _start_template(self) -> None:
        self._python = self._make_virtual_environment() if self._needs.has_tests else ""
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_REPLY_TIMEOUT_SECONDS)
        command = boot_command(
            "template",
            _library_folders(),
            scratch=self.scratch,
            judges_folder=self.judges_folder,
            python=self._python,
            private=self._private,
            packages=self._packages,
            user=_fallback_user(),
        )
        with theirs:
            self._template = subprocess.Popen(
                command,
                env=boot_environment(),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )

    def _make_virtual_environment(self) -> str:
        """Make the Python environment that a shared host's subprocesses use. Return its folder."""
        from grader.sandbox import interpreter

        try:
            folder = os.path.realpath(tempfile.mkdtemp(prefix="plygrade-"))
            interpreter.make(folder, self._packages["roots"])
        except OSError as error:
            raise no_space_error(error.strerror) from error
        return folder

    def _renew(self) -> None:
        self._template.terminate()  # On SIGTERM it leaves the temporary folders in place.
        self._template.wait()
        self._close_template()
        vars(self).pop("gaps", None)
        self._start_template()

    def _close_template(self) -> None:
        """Close the template's socket, which makes it exit, and clean up after it."""
        self._control.close()
        self._template.wait()
        if self._template.stderr:
            self._template.stderr.close()
        if self._python:
            scratch.remove(self._python)

    @cached_property
    def gaps(self) -> list[str]:
        missing, gaps = self._read_reply()
        return [*map(_missing_package_message, missing), *gaps]

    def _start(self, limits: Limits, jvm: Launch | None, is_shared: bool) -> Host:
        _ = self.gaps  # This reads the template's first message, if that is still unread.
        their_read, our_write = os.pipe()
        our_read, their_write = os.pipe()
        try:
            memory = limits.memory_bytes + (jvm.overhead_address_space if jvm else 0)
            kind: Any = vars(jvm) if jvm else None
            if is_shared:
                memory += SPARE_ADDRESSES
                kind = "shared"
            pid = self.request([_role(jvm), memory, kind], [their_read, their_write])
            if isinstance(pid, str):
                raise NoScore(pid)
        except BaseException:
            os.close(our_read)
            os.close(our_write)
            raise
        finally:
            os.close(their_read)
            os.close(their_write)
        return ForkedHost(self, pid, our_read, our_write, limits, jvm, is_shared)

    def request(self, message: list[Any], pipes: Sequence[int] = ()) -> Any:
        """Send a request to the template, and return its reply.

        With `pipes`, the template starts a host and replies with its process id. If that host would
        be unable to use its files, the reply is an error message instead. Without `pipes`, the
        template ends the running host and replies with its exit status.
        """
        try:
            socket.send_fds(self._control, [json.dumps(message).encode()], pipes)
        except OSError as error:
            raise GraderError("The process that starts hosts has ended.") from error
        return self._read_reply()

    def _read_reply(self) -> Any:
        try:
            return json.loads(self._control.recv(READ_BYTES))
        except (OSError, ValueError) as error:
            self._template.kill()
            stderr = self._template.communicate()[1].decode(errors="replace").strip()
            last_line = stderr.rpartition("\n")[2]
            raise GraderError(f"The process that starts hosts has ended. {last_line}") from error

    def recover(self) -> None:
        self._renew()  # A reply to the killed judge may still be waiting on the socket.
        _ = self.gaps
        self._stop_compiler()

    def close(self) -> None:
        try:
            self.stop()
            self._stop_compiler()
        except GraderError:
            pass  # The template is gone, and has taken the host with it.
        finally:
            self._host = self._compiler = None
            self._close_template()
            super().close()


class ForkedHost(Host):
    """A host that the template has forked. The judge talks to it over two pipes."""

    def __init__(
        self,
        sandbox: ForkingSandbox,
        pid: int,
        reads: int,
        writes: int,
        limits: Limits,
        jvm: Launch | None,
        is_shared: bool,
    ) -> None:
        self._linux_meter = GroupMeter(pid) if is_shared else LinuxMeter(pid, jvm is not None)
        super().__init__(self._linux_meter, limits, sandbox.scratch, jvm, pid if is_shared else 0)
        self.killable_only_by_others = not sandbox.gaps
        if not (jvm or is_shared):  # Those may have use for several cores.
            cores.share_core_with(pid)
        self._sandbox = sandbox
        self._reads, self._writes = reads, writes
        os.set_blocking(writes, False)
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(reads, select.POLLIN)
        self._writable.register(writes, select.POLLOUT)

    def _write(self, data: memoryview) -> int:
        try:
            return os.write(self._writes, data)
        except BlockingIOError:
            self._writable.poll(TICK * 1000)
            return 0

    def _read(self) -> bytes | None:
        return os.read(self._reads, READ_BYTES) if self._readable.poll(TICK * 1000) else None

    def _has_exited(self) -> bool:
        return self._linux_meter.is_dying()

    def is_gone(self) -> bool:
        return not self.alive or self._has_exited()  # Another judge may have ended it.

    def _end(self) -> int | None:
        try:
            status: int | None = self._sandbox.request([_role(self._jvm), 0, None])
            return status
        except GraderError:
            self.kill_group()  # The template is gone, so nothing else would end these processes.
            raise
        finally:
            cores.stop_sharing()
            self._linux_meter.close()
            os.close(self._reads)
            os.close(self._writes)


def _missing_package_message(package: str) -> str:
    from grader.installing import install_command

    return f"{package} is missing ({install_command(package)})"


def _role(jvm: Launch | None) -> str:
    return "compiler" if jvm and jvm.is_compiler else "host"


def _fallback_user() -> int | None:
    """Return the user id that a host switches to if it cannot be confined, or None.

    An exported autograder sets this in the environment. Only root can switch users.
    """
    user = os.environ.get(FALLBACK_USER_VARIABLE, "")
    return int(user) if user.isdecimal() and os.geteuid() == 0 else None


def _library_folders() -> list[str]:
    """Return the folders from which the template can import py-landlock and pyseccomp."""
    folders = []
    for name in ("py_landlock", "pyseccomp"):
        if (spec := find_spec(name)) and spec.origin:
            folder = os.path.dirname(spec.origin)
            folders.append(os.path.dirname(folder) if spec.submodule_search_locations else folder)
    return [folder for folder in sys.path if folder in folders] + folders
