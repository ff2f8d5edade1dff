"""Finds the course that a command works on, and asks the user before first running its code.

A course's tests run as the user, outside the sandbox. So the user must first accept (say that they
trust) a course that was merely found near the current folder. Naming a course with `--course`
accepts it.
"""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import console
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.course.catalogue import Course
    from grader.course.exercise import Exercise


def to_read(option: Path | None) -> "Course":
    """Return the course for a command that runs none of the course's code.

    `option` is the value of `--course`. A course that it names is recorded as trusted, so later
    commands may run its code without asking.
    """
    from grader.course import trust
    from grader.course.locating import locate

    course = locate(option)
    if _is_named(course, option):
        trust.accept(course)
    return course


def to_run(option: Path | None) -> "Course":
    """Return the course for a command that runs the course's code.

    `option` is the value of `--course`. If the course is not named there and is not yet trusted,
    ask the user whether they trust it, and raise UsageError unless they do.
    """
    course = to_read(option)
    if not _is_named(course, option):
        require_accepted(course)
    return course


def exercise_to_read(options: Namespace) -> tuple["Course", "Exercise"]:
    """Return the course and exercise that the command line names, without asking about trust.

    This is for a command that runs none of the course's code.
    """
    course = to_read(options.course)
    return course, load_exercise(course, options.id)


def exercise_to_run(options: Namespace) -> tuple["Course", "Exercise"]:
    """Return the course and exercise that the command line names, so that their code can be run.

    If the course is not yet trusted, ask the user, and raise UsageError unless they trust it.
    """
    course = to_run(options.course)
    return course, load_exercise(course, options.id)


def load_exercise(course: "Course", name: str) -> "Exercise":
    """Load the exercise that the user has named, by its id or by a short form such as "3"."""
    from grader.course.exercise import Exercise

    return Exercise.load(course.root, course.find(name))


def require_accepted(course: "Course") -> None:
    """Raise UsageError unless the user already trusts the course, or says so now when asked."""
    from grader.course import trust

    if trust.may_run(course):
        return
    warning = (
        f"There is a course in {course.root}, and you have not used it before. "
        "Its tests are code. They would run outside the sandbox, with all your permissions."
    )
    fix = (
        f"If you trust it, pass --course {console.quoted(course.root)} once. "
        "If this is a student's folder, pass --course with your own course."
    )
    if not console.is_interactive():
        raise UsageError(f"{warning} {fix}")
    console.print_error(warning)
    if not console.confirm("Do you trust whoever wrote it?", sys.stderr):
        raise UsageError(f"Nothing was run. {fix}")
    trust.accept(course)


def _is_named(course: "Course", option: Path | None) -> bool:
    """Return whether `--course` names the course's own folder.

    Only that counts as trusting the course. Naming a workspace that points to it does not.
    """
    return option is not None and option.resolve() == course.root
