"""`grade solution ID` shows the reference. A student without full marks must confirm first."""

from argparse import Namespace
from typing import TYPE_CHECKING

from grader.cli import console, courses
from grader.cli.parser import Parser
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.course.exercise import Exercise


def make_parser() -> Parser:
    parser = Parser(
        "solution", "Show the sample solution. If you do not have full marks yet, it asks first."
    )
    parser.add_exercise_id()
    parser.add_argument("-y", "--yes", action="store_true", help="show it without asking")
    return parser


def run(options: Namespace) -> int:
    from grader.course.syntax import text_of
    from grader.student.grading import grade_work

    course, exercise = courses.exercise_to_run(options)
    exercise = _in_students_language(exercise)
    if not exercise.reference.is_file():
        raise UsageError(
            f"This copy of the course has no solution to {exercise.id}. Ask your teacher."
        )
    if not options.yes:
        result = grade_work(course, exercise.id, file=None, seed=0, with_feedback=False)
        if not result.full_marks and not _confirm_showing(exercise.id):
            console.print_text("Not shown.")
            return 1
    for name in exercise.parts:
        text = text_of(exercise.private / name).rstrip()
        console.print_text(f"# {name}\n{text}\n" if len(exercise.parts) > 1 else text)
    return 0


def _in_students_language(exercise: "Exercise") -> "Exercise":
    """Return the version of the exercise, Python or Java, that the student's own file is for."""
    from grader.student.workspace import own_file

    if file := own_file(exercise):
        for form in exercise.forms.values():
            if form.file == file.name:
                return form
    return exercise


def _confirm_showing(id: str) -> bool:
    """Suggest a hint instead, and return whether the student still wants to see the solution."""
    console.print_wrapped(f"You do not have full marks yet, and `grade hint {id}` gives away less.")
    return console.confirm("Show the solution anyway?")
