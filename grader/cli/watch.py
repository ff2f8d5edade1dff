"""`grade watch [ID]` grades an exercise each time the student saves its file."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from grader import restart
from grader.cli import console, courses
from grader.cli.parser import Parser
from grader.errors import UsageError

if TYPE_CHECKING:
    from queue import Queue

    from grader.course.exercise import Exercise
    from grader.student.workspace import Stamp

_INSTRUCTIONS = "Save to grade again. Or type h for a hint, or q to stop, and press Enter."
_DIVIDER_WIDTH = 79


def make_parser() -> Parser:
    parser = Parser("watch", "Grade an exercise whenever you save its file.")
    parser.add_argument(
        "id",
        nargs="?",
        metavar="ID",
        help="the exercise to start with (default: the first without full marks)",
    )
    return parser


def run(options: Namespace) -> int:
    import queue

    from grader.cli.hint import print_next_hint
    from grader.course.exercise import Exercise
    from grader.student.workspace import NO_WORK_MESSAGE, POLL_SECONDS

    course = courses.to_run(options.course)
    exercises = {id: Exercise.load(course.root, id) for id in course.ids}
    stamps = _take_stamps(exercises)
    if not any(stamps.values()):
        raise UsageError(NO_WORK_MESSAGE)
    if options.id:
        current = exercises[course.find(options.id)]
    else:
        current = exercises[_next_unfinished(exercises, after=None) or course.ids[-1]]
    typed_lines = _start_reading_input()
    try:
        _grade(current, exercises, options.course)
        while True:
            try:
                typed = typed_lines.get(timeout=POLL_SECONDS)
            except queue.Empty:
                now = _take_stamps(exercises)
                if saved_ids := [id for id in now if now[id] and now[id] != stamps[id]]:
                    time.sleep(POLL_SECONDS)  # An editor may still be writing.
                    if current.id not in saved_ids:
                        current = exercises[saved_ids[0]]
                    stamps = _take_stamps(exercises)
                    _grade(current, exercises, options.course)
                continue
            if typed in ("q", "quit"):
                return 0
            if typed in ("h", "hint"):
                print_next_hint(current)
            else:
                console.print_text(_INSTRUCTIONS)
    except KeyboardInterrupt:
        return 0


def _grade(
    exercise: "Exercise", exercises: Mapping[str, "Exercise"], course_option: Path | None
) -> None:
    """Run `grade ID` in a subprocess, and then tell the student what to do next.

    A new process is needed each time, because a suite may run only once in a process.
    """
    import subprocess

    console.print_text("\n" + time.strftime(" %H:%M:%S ").center(_DIVIDER_WIDTH, "-"))
    # With `-m grader`, a folder named "grader" here would be run instead of Plygrade.
    command = [*restart.python_command("from grader.__main__ import run; run()"), exercise.id]
    if course_option:
        command += ["--course", str(course_option)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            status = process.wait()
        except KeyboardInterrupt:
            process.terminate()
            raise
    if status == 0:
        console.print_text("")
        console.print_wrapped(_next_step(exercise, exercises))
    console.print_text(f"\n{_INSTRUCTIONS}")


def _next_step(finished: "Exercise", exercises: Mapping[str, "Exercise"]) -> str:
    """Return the sentence that tells a student what to do after finishing an exercise."""
    from grader.student import progress

    next_id = _next_unfinished(exercises, after=finished.id)
    if next_id is None:
        if finished.is_handed_out:
            return "Every exercise passes all that can be checked here."
        return "Every exercise has full marks."
    score = progress.load(exercises[next_id]).score
    if score is None:
        return f"Next: read `grade learn {next_id}`, then edit and save its file."
    return f"Next: go back to {next_id}, which has {score:g} points so far."


def _next_unfinished(exercises: Mapping[str, "Exercise"], after: str | None) -> str | None:
    """Return the id of the first exercise that the student has not finished, or None.

    If `after` is an id, the search starts after that exercise, wraps around, and leaves it out.
    """
    from grader.student import progress

    ids = list(exercises)
    if after:
        position = ids.index(after)
        ids = ids[position + 1 :] + ids[:position]
    return next((id for id in ids if not progress.load(exercises[id]).is_done), None)


def _take_stamps(exercises: Mapping[str, "Exercise"]) -> dict[str, "Stamp"]:
    """Return, for each exercise's id, a value that changes when the student saves its files."""
    from grader.student.workspace import stamp_of_work

    return {id: stamp_of_work(exercise) for id, exercise in exercises.items()}


def _start_reading_input() -> "Queue[str]":
    """Start a thread that reads standard input, and return the queue that gets each line.

    At a terminal, the end of input counts as "q". Elsewhere it only means that nobody will type.
    """
    import threading
    from queue import Queue

    lines: Queue[str] = Queue()

    def read_lines() -> None:
        for line in sys.stdin or ():
            lines.put(line.strip().lower())
        if os.isatty(0):
            lines.put("q")

    threading.Thread(target=read_lines, daemon=True).start()
    return lines
