"""`grade handout DIR`."""

from argparse import Namespace

from grader.authoring import publishing
from grader.authoring.handout import package
from grader.cli import console
from grader.course.locating import locate
from grader.errors import counted


def run(options: Namespace) -> int:
    course = locate(options.course)
    ids = list(dict.fromkeys(map(course.find, options.exercise))) or course.ids
    publishing.check_folder(options.folder, course)
    made = package(course, ids)
    publishing.publish(options.folder, made.files)
    count = counted(len(ids), "exercise")
    console.say(f"Wrote {count} to {options.folder}. Give students that folder, not the course.")
    for note in made.notes:
        console.tell(note)
    if course.is_builtin:
        console.tell("The built-in solutions are public: every installed Plygrade holds them.")
    return 0
