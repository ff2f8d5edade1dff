"""The template process: a clean interpreter that forks one host at a time, and the Java compiler.

It never sees a test, a seed, an answer or a submission, so no host can find one in the memory that
it inherits. When the grader ends, however that happens, the template ends the host and removes the
temporary folders.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from typing import Any, NoReturn

from grader.host import confined_calls, packages
from grader.host.python import serve
from grader.sandbox import scratch
from grader.sandbox.confinement import rlimits
from grader.sandbox.confinement.applying import Confiner

_MAX_REQUEST_BYTES = 2**14
_PIPES_PER_HOST = 2


def main(settings: dict[str, Any], library: list[str]) -> NoReturn:
    """Prepare the template, then start and end hosts on request until the grader closes the socket.

    `library` lists the standard library's folders, which become the whole of `sys.path`.
    """
    folder = tempfile.tempdir = settings["scratch"]
    control = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)  # Standard output is the null device.
    running = {"host": 0, "compiler": 0}
    signal.signal(signal.SIGTERM, lambda *_: _clean_up_and_exit(running.values(), ()))
    rlimits.adopt_orphans()
    try:
        confiner = Confiner(library, settings)
        sys.path[:] = library
        packages.provide(settings["packages"])
        serve_shared = _prepare_shared(settings, confiner) if settings["python"] else None
        if confiner.is_applied:
            confined_calls.install(folder)
        os.dup2(1, 2)  # Standard error stayed open until now, to report a failed start.
        os.chdir(folder)
        own_size = rlimits.own_size()
        rlimits.restrict_files(is_shared=bool(serve_shared))
        gc.freeze()  # Otherwise each host's first garbage collection would copy every page.
        reply: Any = [confiner.missing, confiner.gaps]
        while True:
            control.send(json.dumps(reply).encode())
            request, pipes, _, _ = socket.recv_fds(control, _MAX_REQUEST_BYTES, _PIPES_PER_HOST)
            if not request:
                break
            role, memory, kind = json.loads(request)
            reply = _end_host(running[role])
            running[role] = 0
            if role == "host":
                scratch.empty(folder)
            if pipes and (problem := confiner.prepare(kind)):
                reply = problem
                for pipe in pipes:
                    os.close(pipe)
            elif pipes:
                memory += own_size
                reply = _fork_host(control, pipes, kind, memory, confiner, serve_shared)
                running[role] = reply
    except ConnectionError:
        pass
    # After any other failure the grader is still there, to report it and to clean up.
    _clean_up_and_exit(running.values(), [folder, settings["judges_folder"], settings["python"]])


def _prepare_shared(settings: dict[str, Any], confiner: Confiner) -> Any:
    """Import and warm up pytest, and return the function that a shared host runs."""
    from grader.host.pytest_support import serving, starting
    from grader.sandbox.interpreter import PROGRAM

    python = settings["python"]
    starting.warm_up(settings["scratch"], settings["packages"]["plugins"])
    if confiner.is_applied:
        confined_calls.prefer_forks()
    return partial(
        serving.serve, program=os.path.join(python, PROGRAM), environment=settings["kept"]
    )


def _fork_host(
    control: socket.socket,
    pipes: list[int],
    kind: Any,
    memory: int,
    confiner: Confiner,
    serve_shared: Any,
) -> int:
    """Fork a confined host that talks to the judge through `pipes`. Return its process id.

    `kind` is None for a Python host, "shared" for a shared host, or a dict that describes a JVM.
    """
    template = os.getpid()
    if host := os.fork():
        for pipe in pipes:
            os.close(pipe)
        return host
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        control.close()
        os.setsid()
        _confine(memory, kind, confiner, template)
        if kind == "shared":
            serve_shared(*pipes)
        elif kind:
            _exec_jvm(kind["command"], pipes)
        else:
            serve(*pipes)
    finally:
        os._exit(1)


def _confine(memory: int, kind: Any, confiner: Confiner, template: int) -> None:
    """Apply all limits and confinement rules to this new host, permanently."""
    confiner.change_user()  # This comes first, because changing user undoes `die_with`.
    rlimits.die_with(template)
    rlimits.restrict_memory(memory)
    if confiner.has_shared and kind != "shared":
        rlimits.restrict_files(is_shared=False)
    confiner.apply(kind)


def _exec_jvm(command: list[str], pipes: list[int]) -> NoReturn:
    """Replace this process with a JVM that has the pipes as its standard input and output."""
    for standard, pipe in enumerate(pipes):
        os.dup2(pipe, standard)
        os.close(pipe)
    os.execve(command[0], command, {"MALLOC_ARENA_MAX": "1", "LC_ALL": "C.UTF-8"})


def _end_host(host: int) -> int | None:
    """Kill a host and all the processes that it started. Return its exit status, or None."""
    if not host:
        return None
    with contextlib.suppress(ProcessLookupError):
        os.kill(host, signal.SIGKILL)
        os.killpg(host, signal.SIGKILL)
    status = None
    with contextlib.suppress(ChildProcessError):
        status = os.waitstatus_to_exitcode(os.waitpid(host, 0)[1])
        while True:  # Wait for them all, so that none can write among the next one's files.
            os.waitpid(-host, 0)
    return status


def _clean_up_and_exit(processes: Iterable[int], folders: Iterable[str]) -> NoReturn:
    for process in processes:
        _end_host(process)
    for folder in filter(None, folders):
        scratch.remove(folder)
    os._exit(0)
