"""`grade paper DIR --roster FILE -e ID`."""

from argparse import Namespace

from grader.classroom.papers.run import ALL, EACH, KEY, write_papers
from grader.cli import console, courses
from grader.course.exercise import Exercise
from grader.errors import UsageError, counted


def run(options: Namespace) -> int:
    course, folder = courses.to_run(options.course), options.folder
    if not options.exercise:
        raise UsageError("Name an exercise to ask about, as in -e 1.")
    ids = course.find_all(options.exercise)
    exercises = [Exercise.load(course.root, id) for id in ids]
    done = write_papers(folder, options.roster, exercises, options.questions, options.seed)
    console.say(f"Questions for {counted(done.students, 'student')}. Seed: {done.seed}.\n")
    console.say(f"{folder / ALL}  print this: each student's questions start a new sheet")
    console.say(f"{folder / EACH}        the same, as a page for each")
    console.say(f"{folder / KEY}         the answers: keep it to yourself")
    for name, kept in done.set_aside.items():
        console.say(f"\n{folder / name} held something else, which is now {kept}.")
    return 0
