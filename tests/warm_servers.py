"""Starts `grade serve` or `grade review` without the cost of new interpreters. See `warm.py`.

A server normally starts a new interpreter for each job, and the imports are most of a job's time.
Here the server is a fork of the process that has done those imports, and so is each of its jobs.
They are still separate processes that run the real code. COLD_COMMANDS=1 turns this off.
"""

import contextlib
import multiprocessing
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from functools import cache

import psutil
from support import environment, run

from grader.sandbox import processes


class WarmProcess:
    """A `grade` command in a warm fork, with the parts of `subprocess.Popen` that `Server` uses."""

    def __init__(self, words, cwd):
        _start_fork_server()
        context = multiprocessing.get_context("forkserver")
        out_reader, out_writer = context.Pipe(duplex=False)
        err_reader, err_writer = context.Pipe(duplex=False)
        arguments = words, cwd, environment(), out_writer, err_writer
        self._process = context.Process(target=_become_server, args=arguments)
        with out_reader, out_writer, err_reader, err_writer:
            self._process.start()
            self.stdout = os.fdopen(os.dup(out_reader.fileno()), encoding="utf-8")
            self.stderr = os.fdopen(os.dup(err_reader.fileno()), encoding="utf-8")

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def kill(self):
        self._process.kill()

    def communicate(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, "The server did not end."
        if self.stdout.closed:
            return "", ""
        with self.stdout, self.stderr:
            return self.stdout.read(), self.stderr.read()


@cache
def _start_fork_server():
    run("--version")


def _become_server(words, cwd, variables, out, err):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with out, err, open(os.devnull) as nothing:
        _replace_streams(nothing.fileno(), out.fileno(), err.fileno())
    # A process with threads must not fork. So fork a helper now, which forks the jobs later.
    ours, theirs = socket.socketpair()
    if os.fork() == 0:
        ours.close()
        _fork_jobs(theirs)
    theirs.close()
    processes._start_detached = _JobStarter(ours).start
    sys.argv[1:] = words
    runpy.run_module("grader", run_name="__main__", alter_sys=True)


def _replace_streams(*descriptors):
    """Make these file descriptors the standard input, output and, if there is a third, error."""
    names = ["stdin", "stdout", "stderr"]
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
        stream = os.fdopen(number, "w" if number else "r", encoding="utf-8", closefd=False)
        setattr(sys, names[number], stream)


def _fork_jobs(connection):
    """Fork a job for each pair of pipes that the server sends, until the server has ended."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # So that ended jobs leave no zombies.
    with contextlib.suppress(OSError):
        while pipes := socket.recv_fds(connection, 1, 2)[1]:
            pid = os.fork()
            if pid == 0:
                connection.close()
                os.setsid()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _replace_streams(*pipes)
            for each in pipes:
                os.close(each)
            if pid == 0:
                processes._detached_main()
            connection.send(str(pid).encode())
    os._exit(0)


class _JobStarter:
    """Asks the helper process for a fork, each time that the server starts a job."""

    def __init__(self, connection):
        self._connection = connection
        self._lock = threading.Lock()

    def start(self, function, args):
        job_input, to_job = os.pipe()
        from_job, job_output = os.pipe()
        with self._lock:
            socket.send_fds(self._connection, [b"."], [job_input, job_output])
            pid = int(self._connection.recv(20))
        os.close(job_input)
        os.close(job_output)
        job = _Job(pid)
        pipe = processes._StreamPipe(os.fdopen(from_job, "rb"), os.fdopen(to_job, "wb"))
        pipe.send((function, args))
        return job, pipe


class _Job(contextlib.AbstractContextManager):
    """A forked job, with the parts of `subprocess.Popen` that the server uses."""

    def __init__(self, pid):
        self._process = psutil.Process(pid)

    def __exit__(self, *exception):
        self.wait()

    def wait(self, timeout=None):
        try:
            self._process.wait(timeout)
        except psutil.TimeoutExpired:
            raise subprocess.TimeoutExpired("job", timeout) from None

    def terminate(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.terminate()

    def kill(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.kill()
