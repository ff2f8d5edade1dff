"""`grade list`."""

import json
from argparse import Namespace
from typing import Any

from grader.cli import console
from grader.course.catalogue import Course, locate
from grader.course.exercise import Exercise
from grader.course.workspace import own_file
from grader.results import rounded
from grader.submissions.intake import from_path
from grader.submissions.model import Rejected

_WORDS = {"missing": "", "not_started": "not started", "started": "started"}


def run(options: Namespace) -> int:
    entries = describe(locate(options.course))
    if options.format == "json":
        print(json.dumps({"schema": 1, "exercises": entries}, indent=2))
    else:
        console.say(table(entries))
    return 0


def describe(course: Course) -> list[dict[str, Any]]:
    exercises = [Exercise.load(course.root, id) for id in course.ids]
    return [
        {
            "exercise": exercise.id,
            "title": exercise.spec.title,
            "max_score": rounded(exercise.spec.points),
            "progress": _progress(exercise, course),
        }
        for exercise in exercises
    ]


def table(entries: list[dict[str, Any]]) -> str:
    ids, titles = (max(len(entry[key]) for entry in entries) for key in ("exercise", "title"))
    return "\n".join(
        f"{entry['exercise']:<{ids}}  {entry['title']:<{titles}}  "
        f"{entry['max_score']:>3} points  {_WORDS[entry['progress']]}".rstrip()
        for entry in entries
    )


def _progress(exercise: Exercise, course: Course) -> str:
    file = own_file(exercise)
    if file is None:
        return "missing"
    try:
        return "not_started" if from_path(file, exercise, course).copy_of_starter else "started"
    except Rejected as rejected:
        return rejected.status if rejected.status in _WORDS else "started"
