"""`grade paper DIR --roster FILE -e ID`."""

from argparse import Namespace

from grader.classroom.papers import key, pages
from grader.classroom.papers.run import PaperRequest, write_papers
from grader.cli import console, courses
from grader.errors import counted, first_few

_FILES = {
    pages.ALL: "print this on both sides: each student starts a new sheet",
    pages.ONE_SIDED: "or this on one side",
    pages.EACH: "the same, as a file for each student",
    key.PAGE: f"the answers, to mark from; {key.TABLE} has them too. Keep both to yourself",
}


def run(options: Namespace) -> int:
    course, folder = courses.to_run(options.course), options.folder
    done = write_papers(
        PaperRequest(
            folder, options.roster, course, options.exercise, options.questions, options.seed
        )
    )
    console.say(f"Questions for {counted(done.students, 'student')}. Seed: {done.seed}.")
    if done.added:
        console.say(f"New in this run: {first_few(done.added)}.")
    console.say("")
    width = max(len(str(folder / name)) for name in _FILES)
    for name, what in _FILES.items():
        console.say(f"{folder / name!s:<{width}}  {what}")
    for name, kept in done.set_aside.items():
        console.say(f"\n{folder / name} held something else, which is now {kept}.")
    return 0
