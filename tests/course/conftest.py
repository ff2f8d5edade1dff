"""Fixtures that grade many programs with one `Judge`, which is much faster than a command each.

The programs are really graded, and each report is the one that the command would print.
"""

import contextlib
import os

import pytest
from support import Run, write

from grader import reports
from grader.course.catalogue import builtin
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions.intake import from_path
from grader.feedback.grading import Grade
from grader.judge.entry import Judge


@pytest.fixture(scope="module")
def result_for():
    """Return a function that grades a file, folder or archive, and returns the `Result`."""
    judges = {}

    def result_for(path, exercise, course):
        id = course.find(str(exercise))
        key = course, id, os.environ.get("PLYGRADE_HOST")  # The `way` fixture sets this variable.
        if key not in judges:
            judges[key] = stack.enter_context(Judge(Exercise.load(course.root, id)))
        judge = judges[key]
        try:
            return judge.run(Grade(from_path(path, judge.exercise, course)))
        except Rejected as rejected:
            return rejected.result(judge.blank)

    with contextlib.ExitStack() as stack:
        yield result_for


@pytest.fixture(scope="module")
def grade_path(result_for):
    """Return a function that grades a path, by default on the built-in exercise 3."""

    def grade_path(path, exercise=3, course=None, format="json"):
        result = result_for(path, exercise, course or builtin())
        return Run(0 if result.is_done else 1, reports.render(result, format), "")

    return grade_path


@pytest.fixture
def grade_source(grade_path, tmp_path):
    """Return a function that saves text or bytes in `work/`, and grades that file."""

    def grade_source(source, name="solution.py", **options):
        return grade_path(write(tmp_path / "work" / name, source), **options)

    return grade_source
