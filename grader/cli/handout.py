"""`grade handout DIR`."""

from argparse import Namespace

from grader.authoring.handout import package
from grader.cli import console, courses
from grader.course import privacy
from grader.errors import counted, first_few
from grader.student import handout_folder


def run(options: Namespace) -> int:
    course, folder = courses.to_run(options.course), options.folder
    ids = course.find_all(options.exercise) or course.ids
    handout_folder.check_place(folder, course)
    there = privacy.check_folder(folder, course)
    made = package(course, ids)
    update = handout_folder.bring_in(folder, made.files, is_whole=not options.exercise)
    advice = "Give students that folder, not the course."
    if update.work or update.set_aside:
        advice = "It holds somebody's work, so make the class's copy in a new folder."
    elif others := handout_folder.not_ours(folder, there):
        listed = first_few(others, 5)
        advice = f"It also holds {listed}. Check those before you give it to students."
    console.tell(f"Wrote {counted(len(ids), 'exercise')} to {folder}. {advice}")
    for note in (*update.notes(), *made.notes):
        console.tell(note)
    if privacy.is_reference_public(course):
        console.tell("The built-in solutions are public: every installed Plygrade holds them.")
    return 0
