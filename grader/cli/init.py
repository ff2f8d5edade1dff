"""`grade init DIR`."""

from argparse import Namespace

from grader.cli import console
from grader.course import workspace
from grader.course.catalogue import locate


def run(options: Namespace) -> int:
    course = locate(options.course)
    written, kept = workspace.create(course, options.folder)
    console.say(f"Wrote {_files(len(written))} to {options.folder}.")
    if kept:
        console.say(f"Kept {_files(len(kept))} that you already had.")
    folder = console.quoted(options.folder)
    console.say(f"\nNext:\n  cd {folder}\n  grade learn {course.ids[0]}\n  grade {course.ids[0]}")
    return 0


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count} files"
