"""What an exported autograder runs on Gradescope: `python -m grader.cli.autograder ROOT`."""

import json
import os
import stat
import sys
from fractions import Fraction
from pathlib import Path

from grader import writing
from grader.cli import GRADER_FAILED
from grader.course.catalogue import Course
from grader.errors import UsageError
from grader.reports import gradescope, text
from grader.results import Result
from grader.sandbox.base import FALLBACK_USER
from grader.student.grading import result_of

_NOBODY = 65534


def main(root: Path) -> int:
    source, results, submission = root / "source", root / "results", root / "submission"
    settings = json.loads((source / "autograder.json").read_bytes())
    for folder in (results, submission):
        folder.mkdir(exist_ok=True)
    # Where Landlock is missing, hosts run as a user to whom these are closed.
    for folder in (source, results):
        folder.chmod(stat.S_IRWXU)
    os.environ[FALLBACK_USER] = str(_NOBODY)
    os.environ["XDG_CACHE_HOME"] = str(root / "cache")  # That user cannot enter root's home.
    course, ids = Course(source / "course"), settings["exercises"]
    found = [_result(course, id, submission, settings["seed"], len(ids) > 1) for id in ids]
    data = gradescope.of_assignment(found, settings["hidden"])
    writing.replace(results / "results.json", json.dumps(data, indent=1).encode())
    sys.stdout.buffer.write("\n".join(map(text.render, found)).encode())  # Only staff see this.
    return GRADER_FAILED if any(each.score is None for each in found) else 0


def _result(course: Course, id: str, submission: Path, seed: int, has_others: bool) -> Result:
    try:
        return result_of(course, id, submission, seed, has_others=has_others)
    except UsageError as error:
        return Result.of_failure(id, id, Fraction(0), str(error))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
