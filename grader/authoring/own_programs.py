"""Grades an author's own programs."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError, UsageError
from grader.feedback.practice import Practice
from grader.feedback.tutor import concluded
from grader.judge.boundary import UnfitSuite
from grader.judge.grading import grade
from grader.judge.pool import run_tasks
from grader.judge.suite import Suite
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.submissions.intake import from_path


def grade_files(
    exercise: Exercise,
    paths: Sequence[Path],
    seed: int = 0,
    jobs: int = 1,
    practice: Practice | None = None,
) -> Iterator[Result]:
    """In their order. With `practice`, they get feedback too."""
    tasks = [(path, partial(_grade, path, practice)) for path in paths]
    results = dict(run_tasks(exercise, seed, tasks, jobs))
    for path in paths:
        if isinstance(result := results[path], GraderError):
            raise result
        yield result


def _grade(path: Path, practice: Practice | None, suite: Suite, sandbox: Sandbox) -> Result:
    exercise = suite.exercise
    suite.runner.is_strict = True
    fetch = partial(from_path, path, exercise, Course(exercise.root))
    # For a wrong program one failure is proof enough, and each time-out is slow.
    result, program = grade(suite, sandbox, fetch, stop_at_failure=path.parent.name == "wrong")
    return concluded(result, program, (lambda: practice) if practice else None)


def require_programs(exercise: Exercise) -> None:
    exercise.require_suite()
    for form in exercise.forms:
        for path, role in ((form.starter, "starter"), (form.reference, "reference")):
            if not path.is_file():
                raise UsageError(f"{path}: the {role} is missing. Add it.")


def check_fit_to_give(exercise: Exercise, seed: int = 0) -> tuple[Result, Result]:
    """The results of the reference and the starter. Raises UsageError unless they can be used."""
    require_programs(exercise)
    try:
        reference, starter = grade_files(exercise, [exercise.reference, exercise.starter], seed)
    except UnfitSuite as error:
        raise UsageError(f"{exercise.id}: {error}") from None
    if not reference.full_marks:
        raise UsageError(
            f"{exercise.reference} does not get full marks, so no student could. "
            f"`grade verify {exercise.id}` says why."
        )
    return reference, starter
