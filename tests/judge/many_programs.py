"""Grades several programs with one judge, which is much faster than one command for each."""

from support import Run, grade_each, write

from grader.course.exercise import Exercise
from grader.reports import as_json


def grade_all(course, sources, folder):
    """Grade each source text on the course's "task", and return the teacher's JSON reports.

    `sources` is a dict, and the reports have the same keys. They have no counterexamples.
    """
    paths = {
        key: write(folder / f"program{number}/solution.py", source)
        for number, (key, source) in enumerate(sources.items())
    }
    results = grade_each(Exercise.load(course, "task"), paths, stop_at_failure=False)
    reports = {}
    for key, result in results.items():
        if isinstance(result, Exception):
            raise result
        reports[key] = Run(int(not result.is_done), as_json.render(result), "")
    return reports
