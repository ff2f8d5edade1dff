"""Hosts forked from a template, and confined. Linux only."""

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

from grader.course.languages.base import Launch
from grader.course.model import Limits
from grader.course.needs import Needs
from grader.errors import GraderError, NoScore
from grader.sandbox import scratch
from grader.sandbox.base import FALLBACK_USER, Sandbox, boot_command, boot_environment, no_room
from grader.sandbox.host_process import SPARE_ADDRESSES, TICK, Host
from grader.sandbox.meters import GroupMeter, LinuxMeter

_REPLY_SECONDS = 120


class ForkingSandbox(Sandbox):
    """The template starts up in the background, while the caller collects the suite."""

    def __init__(self, private: Sequence[Path], needs: Needs) -> None:
        super().__init__(needs)
        self._private = list(map(str, private))
        self._launch()

    def _launch(self) -> None:
        self._python = self._make_python() if self._needs.has_tests else ""
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_REPLY_SECONDS)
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

    def _make_python(self) -> str:
        from grader.sandbox import interpreter

        try:
            folder = os.path.realpath(tempfile.mkdtemp(prefix="plygrade-"))
            interpreter.make(folder, self._packages["roots"])
        except OSError as error:
            raise no_room(error.strerror) from error
        return folder

    def _renew(self) -> None:
        self._template.terminate()  # It then leaves the folders in place.
        self._template.wait()
        self._dismiss()
        vars(self).pop("gaps", None)
        self._launch()

    def _dismiss(self) -> None:
        self._control.close()
        self._template.wait()
        if self._template.stderr:
            self._template.stderr.close()
        if self._python:
            scratch.remove(self._python)

    @cached_property
    def gaps(self) -> list[str]:
        missing, gaps = self._reply()
        return [*map(_say_missing, missing), *gaps]

    def _start(self, limits: Limits, jvm: Launch | None, is_shared: bool) -> Host:
        _ = self.gaps  # The template's first message.
        (their_read, our_write), (our_read, their_write) = os.pipe(), os.pipe()
        try:
            memory = limits.memory_bytes + (jvm.own_addresses if jvm else 0)
            memory += SPARE_ADDRESSES * is_shared
            kind = "shared" if is_shared else jvm and vars(jvm)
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
        """With pipes, start a host and give its id. Without, end it and give its status.

        If a host could not use its files, none is started, and the reply is a message instead.
        """
        try:
            socket.send_fds(self._control, [json.dumps(message).encode()], pipes)
        except OSError as error:
            raise GraderError("The process that starts hosts has ended.") from error
        return self._reply()

    def _reply(self) -> Any:
        try:
            return json.loads(self._control.recv(2**16))
        except (OSError, ValueError) as error:
            self._template.kill()
            complaint = self._template.communicate()[1].decode(errors="replace").strip()
            last_line = complaint.rpartition("\n")[2]
            raise GraderError(f"The process that starts hosts has ended. {last_line}") from error

    def recover(self) -> None:
        self._renew()  # A reply to that fork may still be in the channel.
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
            self._dismiss()
            super().close()


class ForkedHost(Host):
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
        return os.read(self._reads, 2**16) if self._readable.poll(TICK * 1000) else None

    def _has_exited(self) -> bool:
        return self._linux_meter.is_dying()

    def is_gone(self) -> bool:
        return not self.alive or self._has_exited()  # Another judge may have ended it.

    def _end(self) -> int | None:
        try:
            status: int | None = self._sandbox.request([_role(self._jvm), 0, None])
            return status
        except GraderError:
            self.kill_group()  # Without the template, nobody else would.
            raise
        finally:
            self._linux_meter.close()
            os.close(self._reads)
            os.close(self._writes)


def _say_missing(package: str) -> str:
    from grader.installing import install_command

    return f"{package} is missing ({install_command(package)})"


def _role(jvm: Launch | None) -> str:
    return "compiler" if jvm and jvm.is_compiler else "host"


def _fallback_user() -> int | None:
    """Who a host becomes if it cannot be confined. An exported autograder sets this."""
    user = os.environ.get(FALLBACK_USER, "")
    return int(user) if user.isdecimal() and os.geteuid() == 0 else None


def _library_folders() -> list[str]:
    """Where the template finds the two libraries that it confines hosts with."""
    folders = []
    for name in ("py_landlock", "pyseccomp"):
        if (spec := find_spec(name)) and spec.origin:
            folder = os.path.dirname(spec.origin)
            folders.append(os.path.dirname(folder) if spec.submodule_search_locations else folder)
    return [folder for folder in sys.path if folder in folders] + folders
