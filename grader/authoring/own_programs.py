"""Grades an author's own programs."""

from collections.abc import Sequence
from pathlib import Path

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.practice import Practice
from grader.course.submissions.intake import from_path
from grader.errors import GraderError, NoScore, UsageError
from grader.feedback.grading import Grade
from grader.judge.entry import Judge
from grader.results import Result


def grade_files(
    exercise: Exercise,
    paths: Sequence[Path],
    seed: int = 0,
    jobs: int = 1,
    practice: Practice | None = None,
    with_feedback: bool = False,
) -> list[Result]:
    """Grade the files, and give the results in their order.

    A program in `wrong/` stops at its first failure.
    """
    results: dict[Path, Result] = {}
    with Judge(exercise, seed, jobs, for_author=True, practice=practice) as judge:
        for are_wrong in (False, True):
            submissions = []
            for path in (path for path in paths if (path.parent.name == "wrong") == are_wrong):
                try:
                    submissions.append((path, from_path(path, exercise, Course(exercise.root))))
                except Rejected as rejected:
                    results[path] = rejected.result(judge.blank)
            gradings = [
                (path, Grade(each, with_feedback, stop_at_failure=are_wrong))
                for path, each in submissions
            ]
            for path, result in judge.run_all(gradings):
                if isinstance(result, GraderError):
                    raise result
                results[path] = result
    return [results[path] for path in paths]


def require_programs(exercise: Exercise) -> None:
    exercise.require_suite()
    _ = exercise.extras
    for form in (each.only(name) for each in exercise.forms.values() for name in each.parts):
        for path, role in ((form.starter, "starter"), (form.reference, "reference")):
            if not path.is_file():
                raise UsageError(f"{path}: the {role} is missing. Add it.")


def check_fit_to_give(exercise: Exercise, seed: int = 0) -> tuple[Result, Result]:
    """The results of the reference and the starter. Raises UsageError unless they can be used."""
    require_programs(exercise)
    try:
        reference, starter = grade_files(exercise, [exercise.reference, exercise.starter], seed)
    except NoScore as error:
        raise UsageError(f"{exercise.id}: {error}") from None
    if not reference.full_marks:
        raise UsageError(
            f"{exercise.reference} does not get full marks, so no student could. "
            f"`grade verify {exercise.id}` says why."
        )
    return reference, starter
