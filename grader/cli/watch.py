"""`grade watch [ID]`."""

import os
import queue
import subprocess
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Sequence

from grader import restart
from grader.cli import console, courses, hint
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.student import progress, saves

_KEYS = "Save to grade again. Or type h for a hint, or q to stop, and press Enter."


def run(options: Namespace) -> int:
    course = courses.to_run(options.course)
    exercises = {id: Exercise.load(course.root, id) for id in course.ids}
    stamps = _stamps(list(exercises.values()))
    if not any(stamps.values()):
        raise UsageError(saves.NO_WORK)
    first = course.find(options.id) if options.id else _next(exercises, "") or course.ids[-1]
    current, typed = exercises[first], _typed_lines()
    named = ["--course", str(options.course)] if options.course else []
    try:
        _grade(current, named, exercises)
        while True:
            try:
                key = typed.get(timeout=saves.POLL_SECONDS)
            except queue.Empty:
                now = _stamps(list(exercises.values()))
                if saved := [id for id in now if now[id] and now[id] != stamps[id]]:
                    time.sleep(saves.POLL_SECONDS)  # An editor may still be writing.
                    current = current if current.id in saved else exercises[saved[0]]
                    stamps = _stamps(list(exercises.values()))
                    _grade(current, named, exercises)
                continue
            if key in ("q", "quit"):
                return 0
            if key in ("h", "hint"):
                hint.give(current)
            else:
                console.say(_KEYS)
    except KeyboardInterrupt:
        return 0


def _grade(exercise: Exercise, options: Sequence[str], exercises: dict[str, Exercise]) -> None:
    """Run `grade ID` in a new process, because a suite may run only once in each."""
    console.say("\n" + time.strftime(" %H:%M:%S ").center(79, "-"))
    # With `-m grader`, a folder of that name here would be run in place of Plygrade.
    start = restart.python_that_runs("from grader.__main__ import run; run()")
    command = [*start, exercise.id, *options]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            status = process.wait()
        except KeyboardInterrupt:
            process.terminate()
            raise
    if status == 0:
        following = _next(exercises, exercise.id)
        advice = f"Next: read `grade learn {following}`, then edit and save its file."
        if following and (score := progress.load(exercises[following]).score) is not None:
            advice = f"Next: go back to {following}, which has {score:g} points so far."
        console.say("")
        end = "passes all that can be checked here" if exercise.is_handed_out else "has full marks"
        console.tell(advice if following else f"Every exercise {end}.")
    console.say(f"\n{_KEYS}")


def _next(exercises: dict[str, Exercise], after: str) -> str | None:
    """The first without full marks, looking from `after` onwards."""
    ids = list(exercises)
    start = ids.index(after) + 1 if after else 0
    waiting = (id for id in ids[start:] + ids[:start] if not progress.load(exercises[id]).is_done)
    return next((id for id in waiting if id != after), None)


def _stamps(exercises: Sequence[Exercise]) -> dict[str, saves.Stamp]:
    return {exercise.id: saves.stamp(exercise) for exercise in exercises}


def _typed_lines() -> "queue.Queue[str]":
    """At a terminal, the end of input means q. Elsewhere it only means that nobody types."""
    typed: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in sys.stdin or ():
            typed.put(line.strip().lower())
        if os.isatty(0):
            typed.put("q")

    threading.Thread(target=listen, daemon=True).start()
    return typed
