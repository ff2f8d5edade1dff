"""Decides whether a run uses the stored results as they are, or grades with the course.

Marking runs no code. So a marks folder that has no new work opens on any machine, even without
its course.
"""

from collections.abc import Callable
from typing import NamedTuple

from grader.classroom.marks import Notice
from grader.classroom.record.gradings import LastGrading, digest_of_exercise, this_machine
from grader.course.catalogue import AbsentCourse, Course
from grader.course.exercise import Exercise
from grader.errors import UsageError

_USED = "The stored results were used, and nothing was graded"


class Reuse(NamedTuple):
    """The choice to use the results of the last grading as they are."""

    grading: LastGrading
    message: str
    """A sentence that tells the teacher so, and why."""
    notices: list[Notice]
    """A warning if those results may be out of date."""


def choose_reuse(
    grading: LastGrading,
    course: Course,
    is_for_marking: bool,
    require_confinement: Callable[[], None],
) -> Reuse | None:
    """Return the choice to use the stored results, or None if the class should be graded.

    Call this only if the last grading covers all the work. Commands that are for marking always
    use its results. `grade batch` uses them only if this machine could not repeat that grading,
    since grading also finds out whether a file that the suite reads has changed.
    """
    if isinstance(course, AbsentCourse):
        why = f"the course is not at {course.root}. To grade again, name it with --course"
        return Reuse(grading, f"{_USED}, because {why}.", [])
    notices = []
    if changed := _changed_exercises(grading, course):
        message = (
            f"{' and '.join(changed)} has changed in the course since the class was graded, so "
            "these marks may be out of date. Run `grade batch` on Linux to grade it again."
        )
        notices.append(Notice("doubtful", message))
    if is_for_marking:
        return Reuse(grading, f"{_USED}.", notices)
    machine = grading.facts.machine
    if machine != this_machine() and not (changed or grading.needs_newer_language):
        why = f"They are from {machine}. To grade again here, add --regrade"
        return Reuse(grading, f"{_USED}. {why}.", notices)
    try:
        require_confinement()
    except UsageError:
        return Reuse(grading, f"{_USED}, because this machine cannot confine code.", notices)
    return None


def _changed_exercises(grading: LastGrading, course: Course) -> list[str]:
    """Return the ids of the graded exercises whose own files in the course have changed since."""
    return [
        id
        for id, graded in grading.facts.exercises.items()
        if id in course.ids
        if digest_of_exercise(Exercise.load(course.root, id)) != graded.own_files
    ]
