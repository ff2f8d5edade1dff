"""Starts idle processes early, so that workers are ready when they are needed. Linux only.

Each standby process has the fixed hash seed, and waits for a function to call. `processes.start`
takes one and sends it that function. This module is imported first thing in every command, so it
must import very little.
"""

import os
import sys
from importlib import import_module

from grader import HASH_SEED, restart

_CHANNEL = 3
"""The file descriptor on which a new standby interpreter finds its socket to the command."""
_SIGKILL = 9
_waiting: list[tuple[int, int]] = []
"""The process id of each standby process, and the file descriptor of our end of its socket."""


def start(*modules: str) -> None:
    """Start a standby interpreter, which imports `modules` while the command does other work."""
    ours, theirs = _socket_pair()
    silenced = (0, 1) if os.environ.get("PLYGRADE_DEBUG") else (0, 1, 2)
    actions = [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_RDWR, 0) for each in silenced]
    pid = os.posix_spawn(
        sys.executable,
        restart.python_command(f"from {__name__} import _main; _main({modules!a})"),
        {**os.environ, "PYTHONHASHSEED": HASH_SEED},
        file_actions=[(os.POSIX_SPAWN_DUP2, theirs, _CHANNEL), *actions],
    )
    os.close(theirs)
    _waiting.append((pid, ours))


def fork(number: int) -> None:
    """Put `number` forks of this process on standby.

    Call this before the process reads a download and grows large, so that the forks stay small.
    """
    for _ in range(number):
        ours, theirs = _socket_pair()
        pid = os.fork()
        if pid == 0:
            try:
                os.close(ours)
                for _, other_channel in _waiting:
                    os.close(other_channel)
                _waiting.clear()
                _await_function(theirs)
            finally:
                os._exit(0)
        os.close(theirs)
        _waiting.append((pid, ours))


def count() -> int:
    """Return how many processes are on standby."""
    return len(_waiting)


def take() -> tuple[int, int] | None:
    """Claim a standby process. Return its id and socket descriptor, or None if there is none."""
    return _waiting.pop() if _waiting else None


def dismiss() -> bool:
    """Kill the standby processes that were never used. Return whether there were any."""
    were_any = bool(_waiting)
    while unused := take():
        pid, _ = unused
        os.kill(pid, _SIGKILL)
        os.waitpid(pid, 0)
    return were_any


def _socket_pair() -> tuple[int, int]:
    """Return the file descriptors of two connected sockets."""
    import _socket  # It is much quicker to import than `socket`.

    ours, theirs = _socket.socketpair()
    return ours.detach(), theirs.detach()


def _main(modules: tuple[str, ...]) -> None:
    """Import the modules in a new standby interpreter, then wait for a function to call."""
    import gc

    gc.disable()  # Collecting garbage while libraries are imported only costs time.
    os.set_inheritable(_CHANNEL, False)
    for name in modules:
        import_module(name)
    _await_function(_CHANNEL)


def _await_function(channel: int) -> None:
    """Receive a function from the command and call it. Raise EOFError if the command has gone."""
    from multiprocessing.connection import Connection

    pipe = Connection(channel)
    function = pipe.recv()
    function(pipe)
