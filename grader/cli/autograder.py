"""The program that grades a submission on Gradescope, in the zip that `grade export` makes.

It is started as `python -m grader.cli.autograder ROOT`, and is not one of the `grade` commands.
"""

import json
import os
import stat
import sys
from fractions import Fraction
from pathlib import Path

from grader import writing
from grader.cli.commands import GRADER_FAILED
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.reports import gradescope, text
from grader.results import Result
from grader.sandbox.base import FALLBACK_USER_VARIABLE
from grader.student.grading import grade_work

_NOBODY_USER_ID = 65534


def main(root: Path) -> int:
    """Grade `root/submission`, write `root/results/results.json`, and return the exit status."""
    source = root / "source"
    results_folder = root / "results"
    submission = root / "submission"
    settings = json.loads((source / "autograder.json").read_bytes())
    for folder in (results_folder, submission):
        folder.mkdir(exist_ok=True)
    # If the kernel has no Landlock, hosts run as the user "nobody", who cannot open these folders.
    for folder in (source, results_folder):
        folder.chmod(stat.S_IRWXU)
    os.environ[FALLBACK_USER_VARIABLE] = str(_NOBODY_USER_ID)
    os.environ["XDG_CACHE_HOME"] = str(root / "cache")  # That user cannot enter root's home.

    course = Course(source / "course")
    ids = settings["exercises"]
    results = [_grade(course, id, submission, settings["seed"], len(ids) > 1) for id in ids]
    data = gradescope.assignment_data(results, settings["hidden"])
    writing.replace(results_folder / "results.json", json.dumps(data, indent=1).encode())
    sys.stdout.buffer.write("\n".join(map(text.render, results)).encode())  # Only staff see this.
    return GRADER_FAILED if any(result.score is None for result in results) else 0


def _grade(
    course: Course, id: str, submission: Path, seed: int, has_other_exercises: bool
) -> Result:
    """Grade one exercise. If the exercise is invalid, return a result without a score."""
    try:
        return grade_work(course, id, submission, seed, has_other_exercises=has_other_exercises)
    except UsageError as error:
        return Result.of_failure(id, id, Fraction(0), str(error))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
