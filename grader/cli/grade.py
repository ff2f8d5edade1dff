"""`grade ID [FILE]` grades one exercise, and prints the report.

This is the default command, so it also handles `grade --help` and `grade` without arguments.
"""

import os
import sys
from argparse import SUPPRESS, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grader import __version__
from grader.cli import console, courses
from grader.cli.commands import (
    COMMANDS,
    FOR_STUDENTS,
    FOR_TEACHERS,
    GRADER_FAILED,
    USAGE_ERROR,
    Command,
)
from grader.cli.parser import Parser
from grader.errors import UsageError, nearest
from grader.reports import FORMATS

if TYPE_CHECKING:
    from grader.course.catalogue import Course
    from grader.results import Result

_OVERVIEW = """\
Plygrade: a course in game-tree search that grades itself.

for students:
{for_students}

for teachers:
{for_teachers}

`grade COMMAND --help` describes a command."""


def make_parser() -> Parser:
    overview = _OVERVIEW.format(
        for_students=_help_lines(FOR_STUDENTS), for_teachers=_help_lines(FOR_TEACHERS)
    )
    parser = Parser("", overview, usage="grade ID [FILE] [options] | grade COMMAND ...")
    parser.add_argument("id", nargs="?", metavar="ID", help="the exercise")
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a source file, notebook, zip or folder (default: exercises/ID/solution.py)",
    )
    parser.add_argument("further", nargs="*", help=SUPPRESS)  # As in `grade hand in ID FILE`.
    parser.add_seed(0, "the seed for the hidden checks' random test cases (default: 0)")
    parser.add_format(*(name for name in FORMATS if name != "text"))
    parser.add_argument(
        "--teacher", action="store_true", help="also show the inputs of hidden checks that fail"
    )
    parser.add_no_lines()
    parser.add_argument("--version", action="version", version=f"plygrade {__version__}")
    return parser


def _help_lines(commands: Iterable[Command]) -> str:
    return "\n".join(f"  grade {command.usage:<16} {command.summary}" for command in commands)


def run(options: Namespace) -> int:
    if options.id is None:
        from grader.cli.welcome import print_welcome

        print_welcome(courses.to_read(options.course))
        return 0
    _refuse_handing_in(options)
    if options.further:
        make_parser().error(f"unrecognized arguments: {' '.join(options.further)}")
    return _grade(options)


def _refuse_handing_in(options: Namespace) -> None:
    """Raise UsageError, which says how to hand in, if the command is like `grade submit`."""
    course = courses.to_read(options.course)
    try:
        course.find(options.id)
    except UsageError:
        from grader.cli.handing_in import how_to_hand_in, means_handing_in

        if means_handing_in(options.id) and not os.path.isfile(options.id):
            words = [str(each) for each in (options.file, *options.further) if each]
            raise UsageError(how_to_hand_in(course, words)) from None


def _grade(options: Namespace) -> int:
    """Grade the exercise that the options name, print its report, and return the exit status."""
    from grader.course import trust
    from grader.reports import text, wording
    from grader.results import Progress, TimeOut
    from grader.student.grading import grade_work

    course = courses.to_run(options.course)
    id = _find_exercise_id(options.id, course)
    printed_heading = ""

    def print_progress(progress: Progress) -> None:
        """Print that a check has timed out, or print the score, as soon as that is known.

        The full report may take some seconds more.
        """
        nonlocal printed_heading
        if isinstance(progress, TimeOut):
            console.print_error(wording.time_out(progress))
        else:
            early_result = replace(progress, course=trust.name_of(course))
            printed_heading = text.heading(early_result, console.wants_colour())
            print(printed_heading, end="", flush=True)

    result = grade_work(
        course,
        id,
        options.file,
        options.seed,
        with_lines=not options.no_lines,
        on_progress=print_progress if options.format == "text" else None,
    )
    result = replace(result, course=trust.name_of(course))
    is_file_missing = options.file is not None and not os.path.exists(options.file)
    # In the other formats, a program reads the output, and it expects a report in every case.
    if is_file_missing and options.format == "text":
        raise UsageError(f"{options.file} does not exist. Check the name, and the current folder.")
    shown = result if options.teacher else result.for_student()
    _print_report(shown, options.format, printed_heading)
    if result.status == "grader_error":
        return GRADER_FAILED
    if is_file_missing:
        return USAGE_ERROR
    return 0 if result.is_done else 1


def _find_exercise_id(word: str, course: "Course") -> str:
    """Return the id of the exercise that a word names.

    If there is none, raise UsageError. Its message says so if the word is a mistyped command, or
    the name of a file.
    """
    try:
        return course.find(word)
    except UsageError:
        if command := nearest(word, COMMANDS):
            raise UsageError(f'There is no command "{word}". Did you mean "{command}"?') from None
        if os.path.isfile(word):
            raise UsageError(f"Name the exercise first: grade {course.ids[0]} {word}") from None
        raise


def _print_report(result: "Result", format: str, printed_heading: str) -> None:
    """Print a result's report in the given format.

    `printed_heading` is the start of the report, if that was printed earlier. It is not repeated.
    """
    from grader import reports
    from grader.reports import text

    if format == "text":
        report = text.render(result, console.wants_colour(), console.supports_unicode())
        sys.stdout.write(report.removeprefix(printed_heading))
    else:
        sys.stdout.write(reports.render(result, format))
