"""`grade site DIR`."""

from argparse import Namespace

from grader.cli import console
from grader.course.exercise import Exercise
from grader.course.locating import locate
from grader.lessons import pages
from grader.lessons.site import write_site
from grader.sandbox.choice import open_sandbox


def run(options: Namespace) -> int:
    course = locate(options.course)
    exercises = [Exercise.load(course.root, id) for id in course.ids]
    with open_sandbox(course.private_folders) as sandbox:
        count = write_site(options.folder, pages.site(exercises, sandbox))
    console.say(f"Wrote {count} pages. Open {options.folder / pages.INDEX} in a browser.")
    return 0
