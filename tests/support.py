"""What the tests share: the real command, and small courses to run it on."""

import io
import json
import os
import subprocess
import sys
import tarfile
import time
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import dedent

import psutil
import pytest
import warm

from grader.cli.commands import COMMANDS

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "grader"]
NEVER_SEARCHING = {*COMMANDS, "help"} - {"batch", "trace"}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

MINIMAX = """\
def minimax(node, is_max):
    if isinstance(node, int):
        return node
    values = [minimax(child, not is_max) for child in node]
    return max(values) if is_max else min(values)
"""
PRINT_ROOT = "print(minimax([[3, 5], [2, 9]], True))\n"
BEST_MOVE = "def best_move(sticks):\n    return sticks % 4 or 1\n"
STOPS_EARLY = """\
LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]
def is_won(board):
    return any({board[int(n)] for n in line} in ({"X"}, {"O"}) for line in LINES)
def after(board, n):
    return board[:n] + "OX"[board.count(".") % 2] + board[n + 1 :]
def free(board):
    return [] if is_won(board) else [n for n in range(9) if board[n] == "."]
def value(board, depth=0):
    if not free(board) or depth >= 3:
        return -is_won(board)
    return max(-value(after(board, n), depth + 1) for n in free(board))
def best_move(board):
    return min(free(board), key=lambda n: value(after(board, n)), default=None)
"""
QUICK_LIMITS = "limits: {cpu_seconds: 0.3, wait_seconds: 0.6, memory_mb: 128}\n"


@dataclass
class Run:
    status: int
    out: str
    err: str

    @cached_property
    def json(self):
        return json.loads(self.out)

    @property
    def score(self):
        return self.json["score"]

    @property
    def outcomes(self):
        return {check["name"]: check["outcome"] for check in self.json["checks"]}

    def message(self, name):
        return next(check["message"] for check in self.json["checks"] if check["name"] == name)

    @property
    def words(self):
        """The output on one line, so that a test does not depend on where lines wrap."""
        return " ".join((self.out + self.err).split())


def environment(**changes):
    kept = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    return {**kept, "PYTHONIOENCODING": "utf-8", **changes}


def run(
    *words,
    cwd=ROOT,
    env=None,
    command=COMMAND,
    encoding="utf-8",
    lines=False,
    uses_ready_made=False,
    **options,
):
    """Run `grade` with these words.

    The search for a suspect line is slow, so it is skipped unless `lines` asks for it.
    See `ready_made.py` for `uses_ready_made`.
    """
    words, env = list(map(str, words)), env or {}
    if not lines and words and words[0] not in NEVER_SEARCHING and words[0][:1] != "-":
        words.append("--no-lines")
    is_usual = command is COMMAND and not options and env.keys() <= {"PLYGRADE_HOST"}
    if is_usual and sys.platform == "linux" and not os.environ.get("COLD_COMMANDS"):
        result = Run(*warm.run(words, cwd, environment(**env), None, uses_ready_made and not env))
    else:
        done = subprocess.run(
            [*command, *words],
            cwd=cwd,
            env=environment(**env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding=encoding,
            check=False,
            **options,
        )
        result = Run(done.returncode, done.stdout, done.stderr)
    assert "Traceback (most recent call last)" not in result.err
    return result


def grade_each(exercise, paths, seed=0, with_feedback=False, stop_at_failure=True):
    """The results by the keys of `paths`. It stops at a lost point: a time-out takes seconds."""
    from grader.course.catalogue import Course
    from grader.course.submissions.intake import from_path
    from grader.feedback.grading import Grade
    from grader.judge.entry import Judge

    course = Course(exercise.root)
    submissions = [(key, from_path(path, exercise, course)) for key, path in paths.items()]
    with Judge(exercise, seed) as judge:
        how = {"with_feedback": with_feedback, "stop_at_failure": stop_at_failure}
        return dict(judge.run_all((key, Grade(each, **how)) for key, each in submissions))


def as_author(course, file):
    """The teacher's report on one of the author's programs: the reference may lose points too."""
    from grader.course.catalogue import Course
    from grader.course.exercise import Exercise
    from grader.course.submissions.intake import from_path
    from grader.feedback.grading import Grade
    from grader.judge.entry import Judge
    from grader.reports import as_json

    exercise = Exercise.load(course, "task")
    with Judge(exercise, for_author=True) as judge:
        result = judge.run(Grade(from_path(file, exercise, Course(course))))
    return Run(int(not result.is_done), as_json.render(result), "")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return path


def zipped(files, stored=False):
    buffer = io.BytesIO()
    with zipfile.ZipFile(
        buffer, "w", zipfile.ZIP_STORED if stored else zipfile.ZIP_DEFLATED
    ) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            (info := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def merge_bomb():
    """Under a kilobyte of YAML, in which each of 40 merges takes in the last one twice."""
    text = "&a0 {format: 1}"
    for level in range(40):
        text = f"&a{level + 1} {{<<: {text}, <<: *a{level}}}"
    return text


def notebook(*cells):
    made = [{"cell_type": "markdown", "source": ["def best_move(: not code"]}]
    made += [
        {"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells
    ]
    return json.dumps({"cells": made, "nbformat": 4})


def make_course(folder, suite, reference, yaml="", starter="", id="task", file="solution.py"):
    write(folder / "exercises" / id / "exercise.yaml", "title: A task\n" + dedent(yaml))
    write(folder / "exercises" / id / file, starter or "# Your code goes here.\n")
    write(folder / "solutions" / id / file, reference)
    write(folder / "solutions" / id / "test_task.py", suite)
    accept(folder)
    return folder


def accept(folder):
    """As if the user had named this course before."""
    from grader.course import trust
    from grader.course.catalogue import Course

    trust.accept(Course(folder.resolve()))


def processes_in(folder):
    """The live processes that were started with `folder` for their temporary files."""
    found = []
    for process in psutil.process_iter():
        try:
            if process.status() != psutil.STATUS_ZOMBIE and (
                str(folder) in " ".join(process.cmdline())
                or process.environ().get("TMPDIR") == str(folder)
                or process.cwd().startswith(str(folder))
            ):
                found.append(process)
        except psutil.Error:
            continue
    return found


def role_of(process, top):
    """Counted down from the command: a worker's children are its template and its judge."""
    depth = process.parents().index(top)
    is_fork = "boot.py" not in " ".join(process.cmdline())
    return {(0, True): "worker", (1, True): "judge", (1, False): "template"}.get(
        (depth, is_fork), "host"
    )


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        run("init", folder)

    def run(self, *words, **how):
        return run(*words, cwd=self.folder, **how)

    def file(self, number, name="solution.py"):
        return self.folder / f"exercises/exercise-{number:02}" / name

    def solve(self, number, name="solution.py"):
        source = ROOT / f"solutions/exercise-{number:02}" / name
        write(self.file(number), source.read_bytes())
