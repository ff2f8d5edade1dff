"""Runs a shell command, types its input, and checks its output. This is `check50.run`."""

import codecs
import contextlib
import numbers
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import Any

from .failures import Failure, Mismatch, Missing
from .regex import decimal

_PATIENCE = 3
"""How many times its stated timeout a program gets, so that a busy machine costs no points."""
_QUIET_SECONDS = 0.1
"""A prompt is complete once the program has printed nothing for this long."""
_PYTHON = shlex.quote(sys.executable)
_SHELL_FUNCTIONS = (
    f'python() {{ {_PYTHON} "$@"; }}; python3() {{ python "$@"; }}; '
    'pytest() { python -m pytest "$@"; }\n'
)


class EOF:
    """Stands for the end of the input or of the output."""


def _is_eof(value: object) -> bool:
    """Return whether the value is our EOF, or the class of the same name in pexpect."""
    return isinstance(value, type) and value.__name__ == "EOF"


class Process:
    """A running command. Its output has a terminal's line ends, as checks expect."""

    def __init__(self, command: str, env: Mapping[str, str] | None = None) -> None:
        self._child = subprocess.Popen(
            ["bash", "-c", _SHELL_FUNCTIONS + command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            env={**os.environ, "PYTHONUNBUFFERED": "1", **(env or {})},
        )
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._unread = ""
        """The output that no prompt or pattern has used up yet."""
        self._has_ended = False

    def stdin(
        self, line: Any, str_line: str | None = None, prompt: bool = True, timeout: float = 3
    ) -> "Process":
        """Type a line. If `prompt` is true, first wait for some output, and discard it."""
        if prompt:
            deadline = _deadline(timeout)
            if not (self._unread or self._read(deadline)):
                raise Failure("the program printed no prompt for its input")
            while self._read(min(time.monotonic() + _QUIET_SECONDS, deadline)):
                pass
            self._unread = ""
        assert self._child.stdin
        with contextlib.suppress(OSError, ValueError):  # The program no longer reads its input.
            if _is_eof(line):
                self._child.stdin.close()
            else:
                self._child.stdin.write(f"{line}\n".encode())
        return self

    def stdout(
        self,
        output: Any = None,
        str_output: str | None = None,
        regex: bool = True,
        timeout: float = 3,
        show_timeout: bool = False,
    ) -> Any:
        """Wait until the program prints `output`. Without that, return all that it prints."""
        if output is None or _is_eof(output):
            self.exit(timeout=timeout)
            if output and self._unread:
                raise Mismatch("no more output", self._printed)
            return self if output else self._printed.lstrip("\n")
        if hasattr(output, "read"):
            output = output.read()
        pattern = str(output).replace("\n", "\r\n")
        if isinstance(output, numbers.Number):
            pattern = decimal(output)  # type: ignore[arg-type]
        elif not regex:
            pattern = re.escape(pattern)
        deadline = _deadline(timeout)
        while not (found := re.search(pattern, self._unread, re.DOTALL)):
            if not self._read(deadline):
                failure = Mismatch if self._has_ended else Missing
                raise failure(str_output or str(output), self._printed)
        self._unread = self._unread[found.end() :]
        return self

    def reject(self, timeout: float = 1) -> "Process":
        """Fail if the program ends within the timeout, instead of asking for input again."""
        self._read_all(time.monotonic() + timeout)
        if self._has_ended:
            raise Failure("the program ended, although it should have rejected the input")
        return self

    def exit(self, code: int | None = None, timeout: float = 5) -> Any:
        """Wait for the program to end with this exit status. Without one, return its status."""
        self._read_all(_deadline(timeout))
        if not self._has_ended:
            raise Failure("the program did not end in time")
        self.exitcode = self._child.wait()
        if code is None:
            return self.exitcode
        if self.exitcode != code:
            raise Failure(f"the exit status is {self.exitcode}, and not {code}: {self._printed}")
        return self

    def kill(self) -> "Process":
        """End the command."""
        self._child.send_signal(signal.SIGKILL)
        self._child.wait()
        return self

    @property
    def _printed(self) -> str:
        return self._unread.replace("\r\n", "\n")

    def _read(self, deadline: float) -> bool:
        """Wait for more output, and return whether any came before the deadline or the end."""
        assert self._child.stdout
        seconds = deadline - time.monotonic()
        if seconds <= 0 or not select.select([self._child.stdout], [], [], seconds)[0]:
            return False
        data = self._child.stdout.read(2**16)
        self._has_ended = not data
        try:
            self._unread += self._decoder.decode(data).replace("\n", "\r\n")
        except UnicodeDecodeError:
            raise Failure("the program printed bytes that are not UTF-8") from None
        return bool(data)

    def _read_all(self, deadline: float) -> None:
        while self._read(deadline):
            pass


def _deadline(timeout: float) -> float:
    return time.monotonic() + _PATIENCE * timeout
