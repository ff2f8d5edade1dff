"""The code that a spawned host runs first, in its own new interpreter. `boot.py` calls it."""

import os
import sys
from typing import Any, NoReturn

from grader.host import packages
from grader.host.python import serve


def main(settings: dict[str, Any], library: list[str]) -> NoReturn:
    """Set this process's limits, and then serve the judge as a Python, shared or Java host.

    `library` lists the standard library's folders, which become the whole of `sys.path`.
    """
    # The pipes to the judge arrive as standard input and output. Move them out of the way of
    # the submission's own reading and printing.
    reads, writes = os.dup(0), os.dup(1)
    sys.path[:] = library
    if not settings["program"]:
        packages.provide(settings["packages"])
    if settings["python"]:
        from grader.host.pytest_support import serving
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(reads, os.O_BINARY)
        msvcrt.setmode(writes, os.O_BINARY)
    else:
        import resource

        from grader.sandbox.confinement import rlimits

        rlimits.die_with(settings["parent"])
        rlimits.restrict_files(is_shared=bool(settings["python"]))
        # On macOS nothing else ends a looping host whose grader was killed.
        rlimits.lower(resource.RLIMIT_CPU, settings["lifetime"])
        if program := settings["program"]:  # This is a JVM, which limits its own heap.
            os.execve(program[0], program, {"LC_ALL": "C.UTF-8"})
        rlimits.restrict_memory(rlimits.own_size() + settings["memory"])
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    if settings["python"]:
        serving.serve(reads, writes, settings["python"], settings["kept"])
    serve(reads, writes)
