"""Starts and ends Plygrade's own, trusted processes: workers, judges and a web server's jobs.

`start` is the one entry point. It calls a function in a new process, with a pipe to the caller.
The function replies by sending a result, or an exception that `sendable` has prepared.

Hosts run students' code, so they are not started here: see `base.py`. Some imports in this module
are late, because a detached process does not need them and a web page waits for its start.
"""

import contextlib
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO, Any, NoReturn

from grader import HASH_SEED, restart
from grader.errors import GraderError, PermanentError, UsageError, describe_failure
from grader.sandbox import standby

ENDED_MESSAGE = "A grading process ended unexpectedly."
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM)


def start(function: Callable[..., None], *args: Any, detached: bool = False) -> tuple[Any, Any]:
    """Call `function(pipe, *args)` in a new process. Return that process and our end of the pipe.

    By default the process has the fixed hash seed, ignores Ctrl+C, and ends when this one does.
    A standby process is used if one is waiting, else a fork if possible, else a new interpreter.

    A `detached` process is for a server. It is always a new interpreter, because a process with
    threads must not fork. It has its own session, so Ctrl+C in the terminal does not reach it,
    and it can outlive this process. It is returned as a `subprocess.Popen`.
    """
    if detached:
        return _start_detached(function, args)
    from multiprocessing.connection import Connection, Pipe

    from grader.sandbox.choice import can_fork

    if can_fork():
        from grader.sandbox.cores import stop_sharing

        stop_sharing()
    main = partial(_attached_main, os.getpid(), function, args)
    if waiting := standby.take():
        pid, descriptor = waiting
        pipe: Any = Connection(descriptor)
        with contextlib.suppress(OSError):  # If it has died, the caller finds out from the pipe.
            pipe.send(main)
        return _LightProcess(pid), pipe
    ours, theirs = Pipe()
    with theirs:
        if not can_fork() or sys.flags.hash_randomization:
            return _spawn(main, theirs), ours
        return _fork(main, theirs), ours


def _fork(main: Callable[[Any], None], pipe: Any) -> "_LightProcess":
    """Call `main(pipe)` in a fork of this process, and return the new process."""
    # Python ignores an exception in the hooks that run at a fork, so these signals must wait.
    signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
    try:
        process = _LightProcess(os.fork())
    except OSError:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _INTERRUPTS)
        raise
    if process.pid == 0:
        main(pipe)
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _INTERRUPTS)
    except KeyboardInterrupt:  # The caller never gets the process, so it could not end it.
        process.kill()
        process.join()
        raise
    return process


def end(process: Any, pipe: Any) -> None:
    """Kill a process that is not detached, wait for it to exit, and close its pipe."""
    process.kill()
    process.join()
    process.close()
    pipe.close()


def sendable(error: Exception) -> Exception:
    """Return the exception in a form that can be sent through a pipe."""
    if isinstance(error, (UsageError, PermanentError)):
        return error
    return GraderError(describe_failure(error))


# Processes that end with their parent.


class _LightProcess:
    """A minimal replacement for `multiprocessing.Process`.

    That class touches far more memory pages, and after a fork each of them must be copied.
    """

    def __init__(self, pid: int) -> None:
        self.pid = pid

    def terminate(self) -> None:
        os.kill(self.pid, signal.SIGTERM)

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def join(self) -> None:
        os.waitpid(self.pid, 0)

    def close(self) -> None:
        """Do nothing, because this object holds no open resource."""


def _spawn(main: Callable[[Any], None], pipe: Any) -> Any:
    """Call `main(pipe)` in a new interpreter that has the fixed hash seed. Return its process."""
    import multiprocessing

    os.environ["PYTHONHASHSEED"] = HASH_SEED
    process = multiprocessing.get_context("spawn").Process(target=main, args=(pipe,))
    with contextlib.ExitStack() as stack:
        # A new interpreter imports from the folder that it starts in, and the current folder may
        # hold a student's files.
        with contextlib.suppress(OSError):
            stack.callback(os.chdir, os.getcwd())
        os.chdir(os.path.dirname(os.__file__))
        process.start()
    return process


def _attached_main(
    parent: int, function: Callable[..., None], args: Sequence[Any], pipe: Any
) -> NoReturn:
    """Make this new process end when its parent does, then call the function and exit."""
    try:
        # Ctrl+C reaches the whole process group. The command handles it by sending us SIGTERM.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if sys.platform == "linux":
            from grader.sandbox.confinement.rlimits import die_with

            die_with(parent)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _INTERRUPTS)
        else:
            threading.Thread(target=_exit_with_parent, daemon=True).start()
        function(pipe, *args)
    finally:
        os._exit(0)  # Do not wait for any thread that a suite has left running.


def _exit_with_parent() -> None:
    """Wait for the parent process to end, then exit. On Linux the kernel does this for us."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


# Detached processes.


class _StreamPipe:
    """A two-way pipe of pickled objects, over a process's standard input and output."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader = reader
        self._writer = writer

    def send(self, value: object) -> None:
        self._writer.write(pickle.dumps(value))
        self._writer.flush()

    def recv(self) -> Any:
        """Return the next object. Raise EOFError if the other process has gone."""
        try:
            return pickle.load(self._reader)
        except pickle.UnpicklingError as error:  # It was killed in the middle of a message.
            raise EOFError from error

    def finish_sending(self) -> None:
        """Close our sending end, so that code in the other process cannot block on its input."""
        self._writer.close()


def _start_detached(function: Callable[..., None], args: Sequence[Any]) -> tuple[Any, Any]:
    command = restart.python_command(f"from {__name__} import _detached_main; _detached_main()")
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    )
    assert process.stdin and process.stdout
    pipe = _StreamPipe(process.stdout, process.stdin)
    with contextlib.suppress(OSError):  # If it has died, the caller finds out from the pipe.
        pipe.send((function, args))
    return process, pipe


def _detached_main() -> NoReturn:
    """Read a function and its arguments from standard input, call it, and exit."""
    try:
        gc.disable()  # As the `grade` command does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        pipe = _StreamPipe(sys.stdin.buffer, sys.stdout.buffer)
        function, args = pipe.recv()
        function(pipe, *args)
    finally:
        os._exit(0)
