"""`grade handout DIR` copies a course for students, without the solutions and hidden tests."""

from argparse import Namespace
from pathlib import Path

from grader.cli import console, courses
from grader.cli.parser import Parser
from grader.errors import count_with_noun, first_few

_MAX_FILES_LISTED = 5


def make_parser() -> Parser:
    parser = Parser("handout", "Copy a course for students, without the solutions.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to make or update")
    parser.add_exercises("an exercise to hand out; repeat for more (default: all)")
    return parser


def run(options: Namespace) -> int:
    from grader.authoring.exporting.handout import build_handout
    from grader.course import privacy
    from grader.student import handout_folder

    course = courses.to_run(options.course)
    folder = options.folder
    ids = course.find_all(options.exercise) or course.ids
    handout_folder.check_location(folder, course)
    existing_files = privacy.check_folder(folder, course)
    made = build_handout(course, ids)
    update = handout_folder.install(folder, made.files, remove_others=not options.exercise)

    if update.kept_work or update.set_aside:
        advice = "It holds somebody's work, so make the class's copy in a new folder."
    elif others := handout_folder.unknown_files(folder, existing_files):
        listed = first_few(others, _MAX_FILES_LISTED)
        advice = f"It also holds {listed}. Check those before you give it to students."
    else:
        advice = "Give students that folder, not the course."
    console.print_wrapped(f"Wrote {count_with_noun(len(ids), 'exercise')} to {folder}. {advice}")
    for note in (*update.notes(), *made.notes):
        console.print_wrapped(note)
    if privacy.is_reference_public(course):
        console.print_wrapped(
            "The built-in solutions are public: everyone who installs Plygrade has them."
        )
    return 0
