"""`grade solution ID`."""

from argparse import Namespace

from grader.cli import console, courses
from grader.decoding import decode
from grader.errors import UsageError
from grader.student.grading import result_of
from grader.student.workspace import own_file


def run(options: Namespace) -> int:
    course, exercise = courses.exercise_to_run(options)
    file = own_file(exercise)
    forms = (form for form in exercise.forms.values() if file and file.name == form.file)
    exercise = next(forms, exercise)
    if not exercise.reference.is_file():
        raise UsageError(
            f"This copy of the course has no solution to {exercise.id}. Ask your teacher."
        )
    if not (options.yes or result_of(course, exercise.id, None, 0, with_advice=False).full_marks):
        console.tell(
            f"You do not have full marks yet, and `grade hint {exercise.id}` gives away less."
        )
        if not console.confirm("Show the solution anyway?"):
            console.say("Not shown.")
            return 1
    for name in exercise.parts:
        text = decode((exercise.private / name).read_bytes()).text.rstrip()
        console.say(f"# {name}\n{text}\n" if len(exercise.parts) > 1 else text)
    return 0
