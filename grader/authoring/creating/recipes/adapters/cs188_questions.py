"""Runs one question of a CS188 autograder under pytest. This is Plygrade's adapter."""

import contextlib
import importlib
import io
import runpy
import sys
from collections.abc import Callable
from typing import Any

_MAX_MESSAGES = 12


def grade_question(question: str, set_score: Callable[[float], None]) -> None:
    """Run autograder.py on a question, and give its points to `set_score`. Fail if any are lost.

    The autograder first runs the questions that this one depends on. As in a run of all questions,
    this one earns nothing unless they have full marks.
    """
    grades, printed = _run_autograder(["--question", question, "--no-graphics"])
    unfinished = [name for name in grades.questions if grades.points[name] < grades.maxes[name]]
    set_score(grades.points[question] if set(unfinished) <= {question} else 0)
    messages = [
        line for line in printed.splitlines() if line.startswith("***") and line.strip("* ")
    ]
    # Of a traceback, only the innermost frame and the error are kept.
    frames = [number for number, line in enumerate(messages) if line.startswith('***   File "')]
    if frames:
        del messages[max(frames[0] - 1, 0) : frames[-1]]
    problems = [line for line in messages if "PASS" not in line][:_MAX_MESSAGES]
    assert not unfinished, "\n".join([f"{unfinished[0]} lost points", *problems])


def _run_autograder(arguments: list[str]) -> tuple[Any, str]:
    """Run autograder.py in this process, and return its `Grades` object and what it printed."""
    grades_class = importlib.import_module("grading").Grades
    original = grades_class.grade
    used = []

    def grade(self: object, *args: object, **kwargs: object) -> object:
        used.append(self)
        return original(self, *args, **kwargs)

    grades_class.grade = grade
    sys.argv = ["autograder.py", *arguments]
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            runpy.run_path("autograder.py", run_name="__main__")
    finally:
        grades_class.grade = original
    return used[-1], printed.getvalue()
