"""`grade update NEW` updates a student's handout to a newer one, and keeps their work."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import console, courses
from grader.cli.parser import Parser
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.course.catalogue import Course


def make_parser() -> Parser:
    parser = Parser("update", "Update this handout to a newer one. Your work is kept.")
    parser.add_argument(
        "newer", type=Path, metavar="NEW", help="the newer handout, a folder or zip"
    )
    return parser


def run(options: Namespace) -> int:
    from grader.course import trust
    from grader.course.catalogue import Course
    from grader.student import handout_folder

    course = courses.to_read(options.course)
    if not trust.is_handout(course):
        raise UsageError(
            "This folder is not a handout. Change to the folder that has your work in it, and name "
            "the newer handout: grade update NEW"
        )
    if course.root.is_relative_to(options.newer.resolve()):
        raise UsageError(f"{options.newer} is this handout. Name the newer one, a folder or a zip.")
    files = handout_folder.read_handout(options.newer)
    update = handout_folder.install(course.root, files)
    if options.course is None:
        # `course` has cached its list of exercises from before the update.
        _add_starters_to_workspace(Course(course.root))
    if update.changed:
        console.print_wrapped(f"Brought in {', '.join(update.changed)}.")
    else:
        console.print_wrapped("Nothing in it is new.")
    for note in update.notes():
        console.print_wrapped(note)
    return 0


def _add_starters_to_workspace(course: "Course") -> None:
    """Copy new starters into the workspace that the student is in, if there is one.

    A student who works directly in the handout's folder has no workspace, and needs no copies.
    """
    from grader.course.catalogue import WORKSPACE_FILE, cwd_and_parents
    from grader.course.languages import JAVA, PYTHON
    from grader.student import workspace

    for folder in cwd_and_parents():
        if folder == course.root:
            return
        if (folder / WORKSPACE_FILE).is_file():
            is_java = _has_java_files(folder) and _has_java_files(course.root)
            workspace.create(course, folder, JAVA if is_java else PYTHON)
            return


def _has_java_files(folder: Path) -> bool:
    return any(folder.glob("exercises/*/*.java"))
