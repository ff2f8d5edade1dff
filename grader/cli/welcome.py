"""The text that `grade` prints when it has no arguments."""

from grader.cli import console
from grader.cli.listing import format_table
from grader.course.catalogue import Course
from grader.student.overview import exercise_statuses, next_exercise


def print_welcome(course: Course) -> None:
    """Print the course's exercises with the student's progress, and the commands to run next."""
    statuses = exercise_statuses(course)
    console.print_text("Plygrade: fill in an exercise's starter, then grade it.\n")
    console.print_text(f"{format_table(statuses)}\n")
    present = [status for status in statuses if status["progress"] != "missing"]
    if present:
        id = (next_exercise(statuses) or present[-1])["exercise"]
        console.print_text(f"Read `grade learn {id}`. Work in exercises/{id}, then run:")
        console.print_text(f"  grade {id}\n\nOr do it all in your browser:\n  grade serve")
    else:
        console.print_text("To begin:\n  grade init my-work\n  cd my-work\n  grade serve")
    console.print_text("\n`grade --help` lists every command.")
