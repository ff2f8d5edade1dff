"""Runs a suite under plain pytest, with the program in the same process, to compare with ours.

Importing pytest takes longer than most suites do. So on Linux this file is also a small server,
which imports pytest once and forks for each suite. The server never imports Plygrade.
"""

import atexit
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ARGUMENTS = ["-q", "--tb=native", "--assert=plain", "-pno:cacheprovider", "test_task.py"]


class Recorder:
    """A pytest plugin that records whether each test passes in all of its phases."""

    def __init__(self):
        self.verdicts = {}

    def pytest_runtest_logreport(self, report):
        self.verdicts[report.nodeid] = self.verdicts.get(report.nodeid, True) and report.passed


def under_pytest(folder, suite, source, files):
    """Run a suite on a program in `folder`. Return whether each test passes, and the output."""
    for name, text in {"test_task.py": suite, "solution.py": source, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    if sys.platform == "linux":
        server = _server()
        print(folder, file=server.stdin, flush=True)
        server.stdout.readline()
    else:
        subprocess.run([sys.executable, __file__, folder], env=_environment(), check=False)
    verdicts = json.loads((folder / "verdicts.json").read_text())
    return verdicts, (folder / "pytest.out").read_text(encoding="utf-8", errors="replace")


def _environment():
    from support import environment

    from grader import HASH_SEED

    return environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTHONHASHSEED=HASH_SEED)


@cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([sys.executable, __file__], env=_environment(), text=True, **pipes)
    atexit.register(server.communicate)
    return server


def _run_pytest(folder):
    """Do what `python -m pytest` does in a folder, and write the verdicts and the output there."""
    os.chdir(folder)
    sys.path[0] = folder
    with open(os.devnull) as null, open("pytest.out", "w") as output:
        for descriptor, file in enumerate([null, output, output]):
            os.dup2(file.fileno(), descriptor)
    recorder = Recorder()
    pytest.main(ARGUMENTS, plugins=[recorder])
    sys.stdout.flush()
    Path(folder, "verdicts.json").write_text(json.dumps(list(recorder.verdicts.values())))


def _serve():
    """Read one folder from each line of input, and print an empty line when its run has ended."""
    for line in sys.stdin:
        if os.fork() == 0:
            try:
                _run_pytest(line.removesuffix("\n"))
            finally:
                os._exit(0)
        os.wait()
        print(flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        _run_pytest(sys.argv[1])
    else:
        _serve()
