"""`grade` on its own: where you are, and what to do next."""

from argparse import Namespace

from grader.cli import console, courses
from grader.cli.listing import table
from grader.student.overview import describe, to_do_next


def run(options: Namespace) -> int:
    entries = describe(courses.to_read(options.course))
    console.say(f"Plygrade: fill in an exercise's starter, then grade it.\n\n{table(entries)}\n")
    present = [entry for entry in entries if entry["progress"] != "missing"]
    if present:
        id = (to_do_next(entries) or present[-1])["exercise"]
        console.say(f"Read `grade learn {id}`. Work in exercises/{id}, then run:\n  grade {id}")
        console.say("\nOr do it all in your browser:\n  grade serve")
    else:
        console.say("To begin:\n  grade init my-work\n  cd my-work\n  grade serve")
    console.say("\n`grade --help` lists every command.")
    return 0
