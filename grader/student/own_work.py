"""The student's own work, as the commands find it from the current folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from grader.causes import Stopped
from grader.course.catalogue import Course, near
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions import answers
from grader.course.submissions.files import File
from grader.course.submissions.intake import bundled, from_files, from_path
from grader.course.submissions.model import Submission
from grader.course.submissions.readiness import require_started
from grader.errors import UsageError
from grader.sandbox.base import Sandbox
from grader.student.workspace import own_file

if TYPE_CHECKING:
    from grader.sandbox.program.program import Program


def fetch(file: Path | None, exercise: Exercise, course: Course) -> Submission:
    """Raises Rejected."""
    if file is None:
        file = own_file(exercise)
        if file is None or not os.path.exists(file):
            usual = f"exercises/{exercise.id}/{exercise.spec.file[0]}"
            raise Rejected(
                "missing",
                f"There is no {usual} here. Run `grade init DIR` to get the starters, "
                f"and work in DIR. Or name a file: `grade {exercise.id} FILE`.",
            )
        return from_path(near(file), exercise, course, with_folder=True)
    return from_path(file, exercise, course)


def fetch_among_others(folder: Path | None, exercise: Exercise, course: Course) -> Submission:
    """Another exercise's answer is never taken for this one's. Raises Rejected."""
    from grader.course.submissions.routing import Router

    files = (folder and bundled(folder, course)) or []
    router = Router(course, [Exercise.load(course.root, id) for id in course.ids])
    routes = router.routes(files, (), "").routes
    own = [route for route in routes if exercise.id in route.exercises]
    own = [each for each in own if len(each.exercises) == 1] or own
    unrouted = {file.path for file in files} - {route.path for route in routes}
    named = [f.path for f in files if f.path in unrouted and f.name in exercise.parts]
    if not (paths := [route.path for route in own] or named):
        raise Rejected("missing", f"No file answers {exercise.id}. Hand in {exercise.file}.")
    return from_files(files, exercise, course, paths)


def answer_files(file: Path | None, exercise: Exercise, course: Course) -> list[File]:
    """The files that may hold the student's answers: in a folder or zip, or beside a lone file."""
    file = file or own_file(exercise)
    try:
        return (bundled(file, course) or answers.beside(file)) if file else []
    except (Rejected, OSError, ValueError):
        return []  # Grading the code has said what is wrong.


def load(file: Path | None, exercise: Exercise, course: Course, sandbox: Sandbox) -> "Program":
    """Load the student's program. Raises UsageError if it is missing or does not load."""
    from grader.sandbox.program.program import Program

    try:
        return Program(require_started(fetch(file, exercise, course), exercise), exercise, sandbox)
    except Rejected as rejected:
        raise UsageError(str(rejected)) from None
    except Stopped as stopped:
        raise UsageError(f"While loading, your file {stopped.cause.phrase}.") from None
