"""`grade ID [FILE]`."""

import contextlib
import os
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader import reports
from grader.cli import GRADER_FAILED, WRONG_CALL, console
from grader.cli.arguments import COMMANDS
from grader.course.catalogue import Course, locate
from grader.errors import GraderError, UsageError, describe_failure, nearest
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox

if TYPE_CHECKING:
    from grader.course.exercise import Exercise
    from grader.feedback.practice import Practice


def run(options: Namespace) -> int:
    course = locate(options.course)
    result = result_of(course, _exercise_id(options.id, course), options.file, options.seed)
    mistyped = options.file is not None and not os.path.exists(options.file)
    if mistyped and options.format == "text":
        raise UsageError(f"{options.file} does not exist. Check the name, and the current folder.")
    _show(result if options.teacher else result.for_student(), options.format)
    if result.status == "grader_error":
        return GRADER_FAILED
    return WRONG_CALL if mistyped else int(not result.is_done)


def _exercise_id(word: str, course: Course) -> str:
    try:
        return course.find(word)
    except UsageError:
        if command := nearest(word, COMMANDS):
            raise UsageError(f'There is no command "{word}". Did you mean "{command}"?') from None
        if os.path.isfile(word):
            raise UsageError(f"Name the exercise first: grade {course.ids[0]} {word}") from None
        raise


def result_of(
    course: Course, id: str, file: Path | None, seed: int, with_advice: bool = True
) -> Result:
    """Without `file`, it grades the student's own, and notes the score in their folder."""
    exercise = None
    try:
        # First, so that the template starts up while YAML and pytest are imported.
        with open_sandbox(course.private_folders) as sandbox:
            from grader.course import progress

            exercise = _load(course, id)
            checksum = 0 if file else progress.checksum(exercise)
            result = _grade(course, exercise, file, seed, with_advice, sandbox)
    except UsageError:
        raise
    except Exception as error:
        spec, message = (exercise or _load(course, id)).spec, describe_failure(error)
        return Result.of_failure(id, spec.title, spec.max_score, message)
    if exercise.spec.questions:
        from grader.cli.own import answer_files
        from grader.submissions import answers

        result = answers.add_to(result, exercise, answer_files(file, exercise, course))
    if file is None:
        progress.record(exercise, result, checksum)
    return result


def _load(course: Course, id: str) -> "Exercise":
    from grader.course.exercise import Exercise

    return Exercise.load(course.root, id)


def _grade(
    course: Course,
    exercise: "Exercise",
    file: Path | None,
    seed: int,
    with_advice: bool,
    sandbox: Sandbox,
) -> Result:
    from grader.course.workspace import own_file

    if exercise.spec.java and str(file or own_file(exercise)).endswith(".java"):
        with contextlib.suppress(GraderError):  # It warms up while pytest is imported.
            sandbox.provide(exercise.spec.packages)
            sandbox.start_compiler(wait=False)
    from grader.cli import own
    from grader.feedback.tutor import concluded
    from grader.judge.grading import grade
    from grader.judge.suite import with_suite

    fetch = partial(own.fetch, file, exercise, course)
    if exercise.is_handed_out:
        from grader.feedback.handout_grading import rehearse

        result, program = rehearse(exercise, sandbox, fetch)
    else:
        sandbox.provide(exercise.spec.packages)
        result, program = with_suite(exercise, seed, lambda suite: grade(suite, sandbox, fetch))

    def practice() -> "Practice | str":
        from grader.feedback.store import practice_for

        try:
            return practice_for(exercise, sandbox)
        except UsageError as fault:
            return str(fault)

    return concluded(result, program, practice if with_advice and not result.is_done else None)


def _show(result: Result, format: str) -> None:
    if format == "text":
        from grader.reports import text

        sys.stdout.write(text.render(result, console.wants_colour(), console.is_unicode()))
    else:
        sys.stdout.write(reports.render(result, format))
