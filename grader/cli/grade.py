"""`grade ID [FILE]`."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grader import reports
from grader.cli import GRADER_FAILED, WRONG_CALL, console
from grader.cli.arguments import COMMANDS
from grader.course.catalogue import Course, locate
from grader.errors import UsageError, describe_failure, nearest
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox

if TYPE_CHECKING:
    from grader.course.exercise import Exercise
    from grader.submissions.model import Submission


def run(options: Namespace) -> int:
    course = locate(options.course)
    id = _exercise_id(options.id, course)
    exercise = None
    try:
        # First, so that the template starts up while YAML and pytest are imported.
        with open_sandbox(course.private_folders) as sandbox:
            exercise = _load(course, id)
            result = _grade(options, course, exercise, sandbox)
    except UsageError:
        raise
    except Exception as error:
        spec, message = (exercise or _load(course, id)).spec, describe_failure(error)
        result = Result.of_failure(id, spec.title, spec.points, message)
    mistyped = options.file is not None and not os.path.exists(options.file)
    if mistyped and options.format == "text":
        raise UsageError(f"{options.file} does not exist. Check the name, and the current folder.")
    _show(result if options.teacher else result.for_student(), options.format)
    if result.status == "grader_error":
        return GRADER_FAILED
    return WRONG_CALL if mistyped else int(not result.full_marks)


def _exercise_id(word: str, course: Course) -> str:
    try:
        return course.find(word)
    except UsageError:
        if command := nearest(word, COMMANDS):
            raise UsageError(f'There is no command "{word}". Did you mean "{command}"?') from None
        if os.path.isfile(word):
            raise UsageError(f"Name the exercise first: grade {course.ids[0]} {word}") from None
        raise


def _load(course: Course, id: str) -> "Exercise":
    from grader.course.exercise import Exercise

    return Exercise.load(course.root, id)


def _grade(options: Namespace, course: Course, exercise: "Exercise", sandbox: Sandbox) -> Result:
    from grader.judge.grading import grade
    from grader.judge.suite import with_suite

    def fetch() -> "Submission":
        return _fetch(options.file, exercise, course)

    result, program = with_suite(exercise, options.seed, lambda suite: grade(suite, sandbox, fetch))
    if program is None or result.full_marks:
        return result
    from grader.feedback.store import practice_for
    from grader.feedback.tutor import with_feedback

    try:
        practice = practice_for(exercise, sandbox)
    except UsageError as fault:  # The score stands, whatever is wrong with the practice inputs.
        return replace(result, warnings=(*result.warnings, f"No counterexample: {fault}"))
    return with_feedback(result, program, practice)


def _fetch(file: Path | None, exercise: "Exercise", course: Course) -> "Submission":
    from grader.course.workspace import own_file
    from grader.submissions.intake import from_path
    from grader.submissions.model import Rejected

    if file is None:
        file = own_file(exercise)
        if file is None or not os.path.exists(file):
            usual = f"exercises/{exercise.id}/{exercise.spec.file}"
            raise Rejected(
                "missing",
                f"There is no {usual} here. Run `grade init DIR` to get the starters, "
                f"and work in DIR. Or name a file: `grade {exercise.id} FILE`.",
            )
        file = console.near(file)
    return from_path(file, exercise, course)


def _show(result: Result, format: str) -> None:
    if format == "text":
        from grader.reports import text

        sys.stdout.write(text.render(result, console.wants_colour(), console.is_unicode()))
    else:
        sys.stdout.write(reports.render(result, format))
