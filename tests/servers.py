"""Starts `grade review` or `grade serve` as a user does, and sends requests to it."""

import http.client
import json
import os
import signal
import subprocess
import sys
from urllib.parse import urlsplit

from support import COMMAND, environment
from warm_servers import WarmProcess


def _start_cold(command, cwd, env):
    return subprocess.Popen(
        command,
        cwd=cwd,
        env=environment(**env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        # If the tests run as a background job, the server would inherit that SIGINT is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


class Server:
    """A running server command. Leaving the `with` block kills it.

    If `is_warm` is true, the server starts faster. See `warm_servers.py`.
    """

    def __init__(self, *words, cwd, env=None, command=COMMAND, is_warm=False):
        words = [*map(str, words), "--no-browser"]
        if is_warm and sys.platform == "linux" and not os.environ.get("COLD_COMMANDS"):
            assert not env and command is COMMAND
            self.process = WarmProcess(words, cwd)
        else:
            self.process = _start_cold([*command, *words], cwd, env or {})
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.process.stderr.read()
        self.port, self.path = urlsplit(self.address).port, urlsplit(self.address).path

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()

    def request(self, path, body=None, **headers):
        """Send a GET request, or a POST if there is a body. Return the status and the text.

        A path that starts with / is sent without the server's token.
        """
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(
            "GET" if body is None else "POST",
            path if path.startswith("/") else self.path + path,
            None if body is None else json.dumps(body),
            {"Content-Type": "application/json", **headers},
        )
        response = connection.getresponse()
        answer = response.status, response.read().decode(errors="replace")
        connection.close()
        return answer

    def ask(self, path, body=None):
        """Send a request that must succeed, and return its parsed JSON."""
        status, text = self.request(path, body)
        assert status == 200, text
        return json.loads(text)

    def interrupt(self):
        """Stop the server as Ctrl+C does. Return its exit status and its standard error."""
        self.process.send_signal(signal.SIGINT)
        errors = self.process.communicate(timeout=60)[1]
        return self.process.returncode, errors
