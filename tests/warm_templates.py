"""Lets a warm command fork its template from `template_server.py`, which has done the imports.

Those imports are a third of a small grading. There are two servers: one for exercises without
packages, and one for shared hosts that need only pytest. Any other template starts as usual. So do
all templates in the tests of the sandbox itself: see `conftest.py`.
"""

import contextlib
import hashlib
import json
import os
import select
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

from grader.course.inference import Needs
from grader.sandbox import forked, packages
from grader.sandbox.base import boot_command, boot_environment

FOLDER_VARIABLE = "WARM_TEMPLATES"
SERVER = Path(__file__).with_name("template_server.py")
NO_PACKAGES = {"origins": {}, "roots": [], "plugins": []}


@contextlib.contextmanager
def servers():
    """Run both servers until the `with` block ends. Yield the folder that has their sockets."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        for needed in (NO_PACKAGES, packages.locate(Needs(has_tests=True))):
            *python, _, _, settings = boot_command(
                "template", forked._library_folders(), packages=needed
            )
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
                listener.bind(_address(folder, json.loads(settings)))
                listener.listen()
                server = subprocess.Popen(
                    [*python, SERVER, str(listener.fileno()), settings],
                    env=boot_environment(),
                    cwd="/",
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[listener.fileno()],
                    start_new_session=True,
                )
            stack.enter_context(server)
        yield folder


def install():
    """Make the sandbox in this process, and in its forks, use the servers where it can."""
    forked.subprocess = SimpleNamespace(**{**vars(subprocess), "Popen": _start_template})


def _address(folder, settings):
    imports = json.dumps([settings["paths"], settings["packages"], settings["kept"]])
    return os.path.join(folder, hashlib.sha256(imports.encode()).hexdigest()[:12])


def _start_template(command, **options):
    settings, folder = json.loads(command[-1]), os.environ.get(FOLDER_VARIABLE)
    if folder and os.path.exists(address := _address(folder, settings)):
        return _ForkedTemplate(address, settings, control=options["stdin"])
    return subprocess.Popen(command, **options)


class _ForkedTemplate:
    """A template that a server has forked, with the parts of `subprocess.Popen` that are used."""

    def __init__(self, address, settings, control):
        reads, writes = os.pipe()
        request = json.dumps([settings, sorted(os.sched_getaffinity(0))]).encode()
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
            connection.connect(address)
            socket.send_fds(connection, [request], [control, writes])
            self._process = os.fdopen(os.pidfd_open(int(connection.recv(20))), "rb")
        os.close(writes)
        self.stderr = os.fdopen(reads, "rb")

    def wait(self):
        select.select([self._process], [], [])

    def communicate(self):
        return b"", self.stderr.read()

    def terminate(self):
        self._send(signal.SIGTERM)

    def kill(self):
        self._send(signal.SIGKILL)

    def _send(self, number):
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._process.fileno(), number)
