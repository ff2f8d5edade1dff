"""Runs `python -m grader` in a fork of a process that has done the slow imports already.

Imports are half of the time of a command, and the tests give over a thousand. It is still a new
process, with its own arguments, folder, environment and output. COLD_COMMANDS=1 turns this off.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path
from unittest import mock

IMPORTED = """
    warm unittest pdb grader.sandbox.forked grader.reports.as_json grader.judge.suite
    grader.batch.run grader.batch.outputs.listing grader.authoring.verify
"""


def _become_grader(words, folder, environment, outputs):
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


def run(words, folder, environment):
    """Gives the exit status, standard output and standard error."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(IMPORTED.split())
    with tempfile.TemporaryDirectory() as temporary:
        outputs = Path(temporary)
        process = context.Process(target=_become_grader, args=(words, folder, environment, outputs))
        with mock.patch.dict(os.environ, PYTHONHASHSEED="0"):  # Or it would start Python again.
            process.start()
        try:
            process.join()
        finally:
            process.kill()
        texts = ((outputs / name).read_text(encoding="utf-8") for name in ("stdout", "stderr"))
        return process.exitcode, *texts
