"""Processes that are started ahead of need, with the fixed hash seed, to become workers.

Only Linux has them.
"""

import os
import sys
from importlib import import_module

from grader import HASH_SEED, restart

_CHANNEL = 3
_waiting: list[tuple[int, int]] = []
"""For each: its process id, and our end of its channel."""


def start(*modules: str) -> None:
    """Start an interpreter that imports the modules while the command reads the course."""
    import _socket

    ours, theirs = (each.detach() for each in _socket.socketpair())
    silenced = (0, 1) if os.environ.get("PLYGRADE_DEBUG") else (0, 1, 2)
    actions = [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_RDWR, 0) for each in silenced]
    pid = os.posix_spawn(
        sys.executable,
        restart.python_that_runs(f"from grader.sandbox import standby; standby.wait({modules!a})"),
        {**os.environ, "PYTHONHASHSEED": HASH_SEED},
        file_actions=[(os.POSIX_SPAWN_DUP2, theirs, _CHANNEL), *actions],
    )
    os.close(theirs)
    _waiting.append((pid, ours))


def fork(number: int) -> None:
    """Forks of this process, made before it has read a download and grown large."""
    import _socket

    for _ in range(number):
        ours, theirs = (each.detach() for each in _socket.socketpair())
        if not (pid := os.fork()):
            try:
                for channel in (ours, *(channel for _, channel in _waiting)):
                    os.close(channel)
                _waiting.clear()
                _await_function(theirs)
            finally:
                os._exit(0)
        os.close(theirs)
        _waiting.append((pid, ours))


def count() -> int:
    return len(_waiting)


def take() -> tuple[int, int] | None:
    """The process id and the channel of one that is waiting, if any is."""
    return _waiting.pop() if _waiting else None


def dismiss() -> bool:
    """End those that nothing has taken. Gives whether there were any."""
    were_any = bool(_waiting)
    while unused := take():
        os.kill(unused[0], 9)
        os.waitpid(unused[0], 0)
    return were_any


def wait(modules: tuple[str, ...]) -> None:
    """The main function of the interpreter that `start` starts."""
    import gc

    gc.disable()  # Collecting while libraries are imported only costs time.
    os.set_inheritable(_CHANNEL, False)
    for name in modules:
        import_module(name)
    _await_function(_CHANNEL)


def _await_function(channel: int) -> None:
    """Call the function that is sent. If the command has gone, this raises EOFError."""
    from multiprocessing.connection import Connection

    pipe = Connection(channel)
    pipe.recv()(pipe)
