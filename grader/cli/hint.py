"""`grade hint ID` shows the hints that the student has seen so far, and one more."""

from argparse import Namespace
from typing import TYPE_CHECKING

from grader.cli import console, courses
from grader.cli.parser import Parser

if TYPE_CHECKING:
    from grader.course.exercise import Exercise


def make_parser() -> Parser:
    parser = Parser("hint", "Show one more hint.")
    parser.add_exercise_id()
    return parser


def run(options: Namespace) -> int:
    _, exercise = courses.exercise_to_read(options)
    print_next_hint(exercise)
    return 0


def print_next_hint(exercise: "Exercise") -> None:
    """Print the hints that the student has seen and the next one, and record that it was seen."""
    from grader.student import progress

    hints = exercise.spec.hints
    count = progress.take_hint(exercise)
    for number, hint in enumerate(hints[:count], start=1):
        console.print_wrapped(f"Hint {number} of {len(hints)}: {hint}")
    if count == len(hints):
        no_more = "That is the last hint" if hints else "There are no hints"
        console.print_wrapped(f"{no_more}. `grade trace {exercise.id}` shows what your code does.")
    elif progress.load(exercise).hints < count:
        console.print_wrapped(
            "Your progress cannot be saved here. "
            "To get more hints, work in a folder made by `grade init DIR`."
        )
    else:
        console.print_wrapped("Ask again for the next hint.")
