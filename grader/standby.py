"""An interpreter that is started ahead of need, with the fixed hash seed, to become a worker.

It imports pytest while the command reads the course.
"""

import os
import sys
from importlib import import_module

from grader import HASH_SEED, restart

_CHANNEL = 3
_waiting: list[tuple[int, int]] = []
"""Its process id, and our end of its channel."""


def start(*modules: str) -> None:
    """It imports the modules, and then waits for a function to call. Linux only."""
    import _socket

    ours, theirs = (each.detach() for each in _socket.socketpair())
    silenced = (0, 1) if os.environ.get("PLYGRADE_DEBUG") else (0, 1, 2)
    actions = [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_RDWR, 0) for each in silenced]
    pid = os.posix_spawn(
        sys.executable,
        restart.python_that_runs(f"from grader import standby; standby.wait({modules!a})"),
        {**os.environ, "PYTHONHASHSEED": HASH_SEED},
        file_actions=[(os.POSIX_SPAWN_DUP2, theirs, _CHANNEL), *actions],
    )
    os.close(theirs)
    _waiting.append((pid, ours))


def take() -> tuple[int, int] | None:
    """The process id and the channel of the one that is waiting, if there is one."""
    return _waiting.pop() if _waiting else None


def dismiss() -> bool:
    """End it, if nothing has taken it. Gives whether there was one."""
    if unused := take():
        os.kill(unused[0], 9)
        os.waitpid(unused[0], 0)
    return bool(unused)


def wait(modules: tuple[str, ...]) -> None:
    """Its own life. If the command has gone by now, the channel is closed, and it ends."""
    import gc

    gc.disable()  # Collecting while libraries are imported only costs time.
    os.set_inheritable(_CHANNEL, False)
    for name in modules:
        import_module(name)
    from multiprocessing.connection import Connection

    pipe = Connection(_CHANNEL)
    pipe.recv()(pipe)
