"""`grade site DIR` writes a course's lessons as web pages that work offline."""

from argparse import Namespace
from pathlib import Path

from grader.cli import console, courses
from grader.cli.parser import Parser


def make_parser() -> Parser:
    parser = Parser("site", "Write the lessons as web pages that work offline.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder for the pages")
    parser.add_argument(
        "--with-solutions",
        action="store_true",
        help="for your own course: let readers step through the solutions, which reveals them",
    )
    return parser


def run(options: Namespace) -> int:
    from grader.course import privacy
    from grader.course.exercise import Exercise
    from grader.sandbox.choice import open_sandbox
    from grader.student.lessons.site import INDEX, render_site, write_site

    course = courses.to_run(options.course)
    exercises = [Exercise.load(course.root, id) for id in course.ids]
    with_solutions = options.with_solutions or privacy.is_reference_public(course)
    if not with_solutions:
        privacy.check_folder(options.folder, course)
    with open_sandbox(course.private_folders) as sandbox:
        count = write_site(options.folder, render_site(exercises, sandbox, with_solutions))
    console.print_text(f"Wrote {count} pages. Open {options.folder / INDEX} in a browser.")
    return 0
