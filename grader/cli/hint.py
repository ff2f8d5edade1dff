"""`grade hint ID`."""

from argparse import Namespace

from grader.cli import console, courses
from grader.course.exercise import Exercise
from grader.student import progress


def run(options: Namespace) -> int:
    give(courses.exercise_to_read(options)[1])
    return 0


def give(exercise: Exercise) -> None:
    """The hints so far, and one more."""
    hints, id = exercise.spec.hints, exercise.id
    count = progress.take_hint(exercise)
    for number, hint in enumerate(hints[:count], start=1):
        console.tell(f"Hint {number} of {len(hints)}: {hint}")
    if count == len(hints):
        end = "That is the last hint" if hints else "There are no hints"
        console.tell(f"{end}. `grade trace {id}` shows what your code does.")
    elif progress.load(exercise).hints < count:
        console.tell("For more, work in a folder that can remember this one: `grade init DIR`.")
    else:
        console.tell("Ask again for the next.")
