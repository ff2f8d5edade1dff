"""The start of a spawned host, in an interpreter of its own."""

import os
import sys
from typing import Any, NoReturn

from grader.host import packages
from grader.host.python import serve


def main(settings: dict[str, Any], library: list[str]) -> NoReturn:
    # The channel arrives as standard input and output, which the submission must not share.
    reads, writes = os.dup(0), os.dup(1)
    sys.path[:] = library
    if not settings["program"]:
        packages.provide(settings["packages"])
    if settings["python"]:
        from grader.host.pytest_support import shared_host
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
        if program := settings["program"]:  # A JVM, which caps its own heap.
            os.execve(program[0], program, {"LC_ALL": "C.UTF-8"})
        rlimits.restrict_memory(rlimits.own_size() + settings["memory"])
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    if settings["python"]:
        shared_host.serve(reads, writes, settings["python"], settings["kept"])
    serve(reads, writes)
