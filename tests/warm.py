"""Runs `python -m grader` in a fork of a process that has done the slow imports already.

Imports are half of the time of a command, and the tests give over a thousand. It is still a new
process, with its own arguments, folder, environment and output. COLD_COMMANDS=1 turns this off.
"""

import itertools
import multiprocessing
import os
import runpy
import signal
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

HERE = Path(__file__).parent


def _path_in(event, args):
    """`shutil.rmtree` names each file from a descriptor of its folder, not from the current one."""
    is_from_descriptor = event in ("os.remove", "os.rmdir") and args[1] >= 0
    start = os.readlink(f"/proc/self/fd/{args[1]}") if is_from_descriptor else ""
    return os.path.abspath(os.path.join(start, args[0]))


def _watch_writes(folder, copies, fatal):
    """Just before each write below `folder`, copy it as a kill would leave it. Be killed at one."""
    count, process, connect = itertools.count(1), os.getpid(), sqlite3.connect

    def step():
        if os.getpid() == process:
            if (number := next(count)) == fatal:
                os.kill(process, signal.SIGKILL)
            if copies:
                subprocess.run(["cp", "-a", folder, f"{copies}/{number:04}"], check=True)

    def notice(event, args):
        is_write = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
        is_write = is_write or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
        if is_write and type(args[0]) is not int and _path_in(event, args).startswith(folder):
            step()

    def connect_watched(*args, **options):
        database = connect(*args, **options)
        database.set_trace_callback(lambda statement: statement == "COMMIT" and step())
        return database

    sqlite3.connect = connect_watched
    sys.addaudithook(notice)


def _become_grader(words, folder, environment, outputs, watch, uses_ready_made):
    if uses_ready_made:
        import ready_made

        ready_made.install()
    if watch:
        _watch_writes(*watch)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    for number, name in enumerate(["stdin", "stdout", "stderr"]):
        with open(outputs / name, "w+b") as file:
            os.dup2(file.fileno(), number)
        stream = open(number, "w" if number else "r", encoding="utf-8", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
    sys.path[0] = os.getcwd()
    sys.argv[1:] = words
    runpy.run_module("grader", run_name="__main__", alter_sys=True)


def _start_fork(target, *arguments):
    """Call the function in a new fork of the warm process. The first call starts that process."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["warm", "preloaded", "ready_made"])
    process = context.Process(target=target, args=arguments)
    # Without the hash seed, each command would start Python again.
    path = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
    with mock.patch.dict(os.environ, PYTHONHASHSEED="0", PYTHONPATH=path):
        process.start()
    return process


def start_worker(main, pipe):
    """Replaces `processes._spawn` for a test that uses a `Judge` without the command."""
    _, function, arguments = main.args
    return _start_fork(_become_worker, main.func, function, arguments, pipe, dict(os.environ))


def _become_worker(main, function, arguments, pipe, environment):
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    main(os.getppid(), function, arguments, pipe)


def run(words, folder, environment, watch=None, uses_ready_made=False):
    """Run a command, and return its exit status, standard output and standard error."""
    with tempfile.TemporaryDirectory() as temporary:
        outputs = Path(temporary)
        arguments = words, folder, environment, outputs, watch, uses_ready_made
        process = _start_fork(_become_grader, *arguments)
        try:
            process.join()
        finally:
            process.kill()
        texts = ((outputs / name).read_text(encoding="utf-8") for name in ("stdout", "stderr"))
        return process.exitcode, *texts
