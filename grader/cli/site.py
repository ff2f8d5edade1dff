"""`grade site DIR`."""

from argparse import Namespace

from grader.cli import console, courses
from grader.course import privacy
from grader.course.exercise import Exercise
from grader.sandbox.choice import open_sandbox
from grader.student.lessons import pages
from grader.student.lessons.site import write_site


def run(options: Namespace) -> int:
    course = courses.to_run(options.course)
    exercises = [Exercise.load(course.root, id) for id in course.ids]
    with_solutions = options.with_solutions or privacy.is_reference_public(course)
    if not with_solutions:
        privacy.check_folder(options.folder, course)
    with open_sandbox(course.private_folders) as sandbox:
        count = write_site(options.folder, pages.site(exercises, sandbox, with_solutions))
    console.say(f"Wrote {count} pages. Open {options.folder / pages.INDEX} in a browser.")
    return 0
