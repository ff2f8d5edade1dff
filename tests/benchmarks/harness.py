"""What the benchmarks share: the baseline, and ways to measure a command."""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
JOBS = len(os.sched_getaffinity(0))
GRADE = str(Path(sys.executable).with_name("grade"))
PLAIN_PYTEST = [
    sys.executable,
    "-m",
    "pytest",
    "-q",
    "--tb=line",
    "-p",
    "pytest_timeout",
    "--timeout=2",
]
ENVIRONMENT = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
# The marks are declared so that the baseline spends no time on warnings about them.
PYTEST_INI = "[pytest]\nmarkers =\n  weight\n  hint\n  fresh_host\n"


def plain_folder(folder, exercise, source, course=ROOT):
    """A folder in which plain pytest runs the exercise's own suite on `source`."""
    folder.mkdir(parents=True)
    for path in (course / "solutions" / exercise).iterdir():
        if path.is_file() and path.stem != "practice":
            shutil.copy(path, folder)
    (folder / "pytest.ini").write_text(PYTEST_INI)
    (folder / "solution.py").write_text(source, encoding="utf-8")
    return folder


def start(command, folder):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, **quiet)


def seconds(command, folder, status):
    began = time.perf_counter()
    if (ended := start(command, folder).wait()) != status:
        sys.exit(f"{command} exited with {ended}, not {status}")
    return time.perf_counter() - began


def check_verdicts(marks, students, exercises=1):
    """Every third student is wrong."""
    with open(marks / "grades.csv", encoding="utf-8") as file:
        full = [row["score"] == row["max_score"] for row in csv.DictReader(file)]
    if full != [number % 3 != 0 for number in range(students) for _ in range(exercises)]:
        sys.exit("grade batch gave a wrong verdict")


def medians(commands, folder, status, rounds):
    """The commands take turns, so that a change in the machine's load touches both."""
    times = [[seconds(command, folder, status) for command in commands] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def peak_megabytes(command, folder, pause=0):
    """The highest sum of resident memory over the command's processes. Shared pages count twice."""
    process, peak = start(command, folder), 0
    top = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [top, *top.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(pause)
    return peak / 2**20
