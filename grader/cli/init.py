"""`grade init DIR`."""

import shutil
from argparse import Namespace
from pathlib import Path

from grader.cli import console, courses
from grader.course.languages import JAVA, PYTHON
from grader.course.languages.java.jdk import NoJdk, find_jdk
from grader.errors import counted
from grader.student import workspace


def run(options: Namespace) -> int:
    course = courses.to_read(options.course)
    written, kept = workspace.create(
        course, options.folder, JAVA if options.language == "java" else PYTHON
    )
    console.say(f"Wrote {counted(len(written), 'file')} to {options.folder}.")
    if kept:
        console.say(f"Kept {counted(len(kept), 'file')} that you already had.")
    if options.language == "java":
        _advise_on_java(written + kept)
    folder = console.quoted(options.folder)
    console.say(f"\nNext:\n  cd {folder}\n  grade serve")
    console.say(f"\nOr in the terminal:\n  grade learn {course.ids[0]}\n  grade {course.ids[0]}")
    return 0


def _advise_on_java(files: list[Path]) -> None:
    if others := sorted(
        {file.parent.name for file in files if file.suffix == ".py"}
        - {file.parent.name for file in files if file.suffix == ".java"}
    ):
        console.tell(f"These take only Python, and have its starters: {', '.join(others)}.")
    try:
        find_jdk(shutil.which("javac"))
    except NoJdk as error:
        console.tell(str(error))
