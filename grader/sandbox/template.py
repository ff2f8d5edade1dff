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
from typing import Any, NoReturn

from grader.hosts import confined_calls, packages
from grader.hosts.python import serve
from grader.sandbox import rlimits, scratch
from grader.sandbox.confinement import Confinement


def main(settings: dict[str, Any], library: list[str]) -> NoReturn:
    folder = tempfile.tempdir = settings["scratch"]
    control = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)  # The null device.
    running = {"host": 0, "compiler": 0}
    try:
        confinement = Confinement(library, settings)
        sys.path[:] = library
        packages.provide(settings["packages"])
        if confinement.is_applied:
            confined_calls.install(folder)
        os.dup2(1, 2)  # Until now, a traceback would have reached the grader.
        os.chdir(folder)
        own_size = rlimits.own_size()
        rlimits.restrict_files()
        gc.freeze()  # Or the first collection in each host would copy every page.
        reply: Any = confinement.gaps
        while True:
            control.send(json.dumps(reply).encode())
            request, pipes, _, _ = socket.recv_fds(control, 2**14, 2)
            if not request:
                break
            role, memory, jvm = json.loads(request)
            reply, running[role] = _end(running[role]), 0
            if role == "host":
                scratch.empty(folder)
            if pipes:
                confinement.prepare(jvm)
                reply = running[role] = _fork(control, pipes, own_size + memory, jvm, confinement)
    except ConnectionError:
        pass
    # After any other failure the grader is still there, to report it and to clean up.
    for process in running.values():
        _end(process)
    scratch.remove(folder)
    scratch.remove(settings["workroom"])
    os._exit(0)


def _fork(
    control: socket.socket, pipes: list[int], memory: int, jvm: Any, confinement: Confinement
) -> int:
    template = os.getpid()
    if host := os.fork():
        for pipe in pipes:
            os.close(pipe)
        return host
    try:
        control.close()
        os.setsid()
        confinement.change_user()  # First, because it undoes `die_with`.
        rlimits.die_with(template)
        rlimits.restrict_memory(memory)
        confinement.apply(jvm)
        if jvm is None:
            serve(*pipes)
        for standard, pipe in enumerate(pipes):
            os.dup2(pipe, standard)
            os.close(pipe)
        os.execve(jvm["command"][0], jvm["command"], {"MALLOC_ARENA_MAX": "1", "LC_ALL": "C.UTF-8"})
    finally:
        os._exit(1)


def _end(host: int) -> int | None:
    """Stop a host, and whatever an unconfined one started. Gives its exit status."""
    if not host:
        return None
    os.kill(host, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(host, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(host, 0)[1])
