"""`grade list`."""

import json
from argparse import Namespace

from grader.cli import console, courses
from grader.student.overview import ExerciseStatus, describe, status_text


def run(options: Namespace) -> int:
    entries = describe(courses.to_read(options.course))
    if options.format == "json":
        print(json.dumps({"schema": 1, "exercises": entries}, indent=2))
    else:
        console.say(table(entries))
    return 0


def table(entries: list[ExerciseStatus]) -> str:
    ids, titles = (max(len(entry[key]) for entry in entries) for key in ("exercise", "title"))
    return "\n".join(
        f"{entry['exercise']:<{ids}}  {entry['title']:<{titles}}  "
        f"{entry['max_score']:>3} points  {_standing(entry)}".rstrip()
        for entry in entries
    )


def _standing(entry: ExerciseStatus) -> str:
    right = entry["questions_right"]
    return (
        f"{status_text(entry):<11}  quiz {right}/{entry['questions']}"
        if right
        else status_text(entry)
    )
