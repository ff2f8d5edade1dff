"""`grade ID [FILE]`."""

import os
import sys
from argparse import Namespace
from dataclasses import replace

from grader import reports
from grader.cli import GRADER_FAILED, WRONG_CALL, console, courses
from grader.cli.arguments import COMMANDS
from grader.course import trust
from grader.course.catalogue import Course
from grader.errors import UsageError, nearest
from grader.reports import text, wording
from grader.results import Progress, Result, TimeOut
from grader.student.grading import result_of


def run(options: Namespace) -> int:
    course = courses.to_run(options.course)
    id, shown = _exercise_id(options.id, course), list[str]()

    def show(news: Progress) -> None:
        if isinstance(news, TimeOut):
            console.complain(wording.time_out(news))
        else:
            named = replace(news, course=trust.name_of(course))
            shown.append(text.heading(named, console.wants_colour()))
            print(shown[0], end="", flush=True)

    on_progress = show if options.format == "text" else None
    with_lines = not options.no_lines
    result = result_of(
        course, id, options.file, options.seed, with_lines=with_lines, on_progress=on_progress
    )
    result = replace(result, course=trust.name_of(course))
    mistyped = options.file is not None and not os.path.exists(options.file)
    if mistyped and options.format == "text":
        raise UsageError(f"{options.file} does not exist. Check the name, and the current folder.")
    _show(result if options.teacher else result.for_student(), options.format, "".join(shown))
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


def _show(result: Result, format: str, shown: str) -> None:
    """`shown` is the start of the report, which has been printed already."""
    if format == "text":
        report = text.render(result, console.wants_colour(), console.is_unicode())
        sys.stdout.write(report.removeprefix(shown))
    else:
        sys.stdout.write(reports.render(result, format))
