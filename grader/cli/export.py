"""`grade export gradescope ID` and `grade export schema`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from grader import writing
from grader.cli import console
from grader.errors import UsageError


def run(options: Namespace) -> int:
    if bool(options.ids) == (options.what == "schema"):
        raise UsageError("Write `grade export gradescope ID`, or `grade export schema`.")
    if options.what == "gradescope":
        return _gradescope(options)
    from grader.course.schema import schema_text

    if options.out:
        _write(options.out, schema_text().encode())
    else:
        sys.stdout.write(schema_text())
    return 0


def _gradescope(options: Namespace) -> int:
    import secrets

    from grader.authoring.gradescope import autograder, check_python, course_files
    from grader.authoring.own_programs import check_fit_to_give
    from grader.cli import courses
    from grader.course import privacy
    from grader.course.exercise import Exercise
    from grader.points import total
    from grader.reports.wording import number

    course = courses.to_run(options.course)
    ids = course.find_all(options.ids)
    exercises = [Exercise.load(course.root, id) for id in ids]
    path = options.out or Path()
    if path.is_dir():
        path /= f"{'+'.join(ids)[:150]}-gradescope.zip"
    _refuse_existing(path)
    seed = secrets.randbits(48) if options.seed is None else options.seed
    files: dict[str, Path] = {}
    for exercise in exercises:
        check_python(privacy.for_judge(exercise))
        check_fit_to_give(exercise, seed)
        files |= course_files(exercise, seed)
    check_python(files)
    points = total(exercise.spec.max_score for exercise in exercises)
    data, downloads = autograder(exercises, files, seed, options.hidden)
    _write(path, data)
    console.tell(
        f"In a programming assignment worth {number(points)} points, upload it "
        "under Configure Autograder. It holds the solutions, so keep it from students."
    )
    if downloads:
        console.tell(f"Gradescope will download {', '.join(downloads)} when it builds it.")
    return 0


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} exists. Remove it, or choose another name with --out.")


def _write(path: Path, data: bytes) -> None:
    if not writing.create(path, data):
        _refuse_existing(path)
    console.say(f"Wrote {path}.")
