"""Finds the course that a command is about, and asks before its code is first run."""

import sys
from argparse import Namespace
from pathlib import Path

from grader.cli import console
from grader.course import trust
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.locating import locate
from grader.errors import UsageError


def to_read(option: Path | None) -> Course:
    """For a command that runs none of the course. Naming it with `--course` accepts it."""
    course = locate(option)
    if _is_named(course, option):
        trust.accept(course)
    return course


def to_run(option: Path | None) -> Course:
    course = to_read(option)
    if not _is_named(course, option):
        require_accepted(course)
    return course


def exercise_to_read(options: Namespace) -> tuple[Course, Exercise]:
    course = to_read(options.course)
    return course, Exercise.load(course.root, course.find(options.id))


def exercise_to_run(options: Namespace) -> tuple[Course, Exercise]:
    course = to_run(options.course)
    return course, Exercise.load(course.root, course.find(options.id))


def require_accepted(course: Course) -> None:
    if trust.may_run(course):
        return
    found = (
        f"There is a course in {course.root}, and you have not used it before. "
        "Its tests are code, and would run as you, with nothing to confine them."
    )
    fix = (
        f"If you trust it, pass --course {console.quoted(course.root)} once. "
        "If this is a student's folder, pass --course with your own course."
    )
    if not console.has_user():
        raise UsageError(f"{found} {fix}")
    console.complain(found)
    if not console.confirm("Do you trust whoever wrote it?", sys.stderr):
        raise UsageError(f"Nothing was run. {fix}")
    trust.accept(course)


def _is_named(course: Course, option: Path | None) -> bool:
    """Whether `--course` names this very course.

    Naming a workspace does not accept the course that it points to.
    """
    return option is not None and option.resolve() == course.root
