"""The template: a clean interpreter that forks one host at a time, and the Java compiler.

It never sees a test, a seed, an answer or a submission, so no host can find one in its
memory. When the grader goes away, however that happens, the template ends the host and
removes the temporary folders.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NoReturn

from grader.host import confined_calls, packages
from grader.host.python import serve
from grader.sandbox import scratch
from grader.sandbox.confinement import rlimits
from grader.sandbox.confinement.applying import Confinement


def main(settings: dict[str, Any], library: list[str]) -> NoReturn:
    folder = tempfile.tempdir = settings["scratch"]
    control = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)  # The null device.
    running = {"host": 0, "compiler": 0}
    signal.signal(signal.SIGTERM, lambda *_: _leave(running.values(), ()))
    rlimits.adopt_orphans()
    try:
        confinement = Confinement(library, settings)
        sys.path[:] = library
        packages.provide(settings["packages"])
        serve_shared = _prepare_shared(settings, confinement) if settings["python"] else None
        if confinement.is_applied:
            confined_calls.install(folder)
        os.dup2(1, 2)  # Until now, a traceback would have reached the grader.
        os.chdir(folder)
        own_size = rlimits.own_size()
        rlimits.restrict_files(is_shared=bool(serve_shared))
        gc.freeze()  # Or the first collection in each host would copy every page.
        reply: Any = [confinement.missing, confinement.gaps]
        while True:
            control.send(json.dumps(reply).encode())
            request, pipes, _, _ = socket.recv_fds(control, 2**14, 2)
            if not request:
                break
            role, memory, kind = json.loads(request)
            reply, running[role] = _end(running[role]), 0
            if role == "host":
                scratch.empty(folder)
            if pipes and (problem := confinement.prepare(kind)):
                reply = problem
                for pipe in pipes:
                    os.close(pipe)
            elif pipes:
                become = serve_shared if kind == "shared" else _as_jvm(kind) if kind else serve
                start = partial(_confine, own_size + memory, kind, confinement)
                reply = running[role] = _fork(control, pipes, start, become)
    except ConnectionError:
        pass
    # After any other failure the grader is still there, to report it and to clean up.
    _leave(running.values(), [folder, settings["judges_folder"], settings["python"]])


def _prepare_shared(settings: dict[str, Any], confinement: Confinement) -> Any:
    from grader.host.pytest_support import shared_host, starting
    from grader.sandbox.interpreter import PROGRAM

    python = settings["python"]
    starting.warm_up(settings["scratch"], settings["packages"]["plugins"])
    if confinement.is_applied:
        confined_calls.prefer_forks()
    return partial(
        shared_host.serve, program=os.path.join(python, PROGRAM), environment=settings["kept"]
    )


def _fork(
    control: socket.socket, pipes: list[int], confine: Callable[[int], None], become: Any
) -> int:
    template = os.getpid()
    if host := os.fork():
        for pipe in pipes:
            os.close(pipe)
        return host
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        control.close()
        os.setsid()
        confine(template)
        become(*pipes)
    finally:
        os._exit(1)


def _confine(memory: int, kind: Any, confinement: Confinement, template: int) -> None:
    confinement.change_user()  # First, because it undoes `die_with`.
    rlimits.die_with(template)
    rlimits.restrict_memory(memory)
    if confinement.has_shared and kind != "shared":
        rlimits.restrict_files(is_shared=False)
    confinement.apply(kind)


def _as_jvm(jvm: dict[str, Any]) -> Callable[..., None]:
    def become(*pipes: int) -> None:
        for standard, pipe in enumerate(pipes):
            os.dup2(pipe, standard)
            os.close(pipe)
        os.execve(jvm["command"][0], jvm["command"], {"MALLOC_ARENA_MAX": "1", "LC_ALL": "C.UTF-8"})

    return become


def _end(host: int) -> int | None:
    """Stop a host, and all that it has started. Gives its exit status."""
    if not host:
        return None
    with contextlib.suppress(ProcessLookupError):
        os.kill(host, signal.SIGKILL)
        os.killpg(host, signal.SIGKILL)
    status = None
    with contextlib.suppress(ChildProcessError):
        status = os.waitstatus_to_exitcode(os.waitpid(host, 0)[1])
        while True:  # None may still be writing when the next submission is put in its place.
            os.waitpid(-host, 0)
    return status


def _leave(processes: Iterable[int], folders: Iterable[str]) -> NoReturn:
    for process in processes:
        _end(process)
    for folder in filter(None, folders):
        scratch.remove(folder)
    os._exit(0)
