"""`grade learn ID`."""

import shutil
from argparse import Namespace
from collections.abc import Iterator

from grader.cli import console, courses
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.reports.wording import safe
from grader.sandbox.choice import open_sandbox
from grader.student.lessons import call_tree
from grader.student.lessons.lesson import Part, read_lesson
from grader.student.lessons.running import run_example, uses_reference
from grader.student.lessons.task import task
from grader.student.workspace import works_in_java

_WIDEST = 100


def run(options: Namespace) -> int:
    course, exercise = courses.exercise_to_read(options)
    in_java = works_in_java(exercise)
    parts = [part for part in read_lesson(exercise) if in_java or not part.is_about_java]
    if any(part.kind == "steps" for part in parts):
        courses.to_run(options.course)
    pieces = [f"# {exercise.id}: {exercise.spec.title}"]
    for part in parts:
        pieces += _as_markdown(part, exercise, course)
    pieces.append(task(exercise, in_java))
    if count := len(exercise.spec.questions):
        pieces.append(
            f"## Questions\n\nCheck what you have learned: `grade quiz {exercise.id}` asks {count}."
        )
    text = safe("\n\n".join(pieces))
    if console.wants_colour():  # Else Markdown's own marks tell code and headings from prose.
        from rich.console import Console
        from rich.markdown import Markdown

        width = min(shutil.get_terminal_size().columns, _WIDEST)
        with (screen := Console(width=width)).capture() as drawn:
            screen.print(Markdown(text, code_theme="ansi_light", hyperlinks=False))
        text = drawn.get()
    console.page(text)
    return 0


def _as_markdown(part: Part, exercise: Exercise, course: Course) -> Iterator[str]:
    if part.kind in ("prose", "java-note"):
        yield part.text
    elif part.kind == "java":
        yield _fenced(part.text, "java")
        yield from ("It prints:", _fenced(part.output)) if part.output else ()
    elif part.kind in ("run", "steps"):
        yield _fenced(part.text, "python")
        can_run = exercise.reference.exists() or not uses_reference(part.text, exercise)
        if part.kind == "steps" and can_run:
            with open_sandbox(course.private_folders) as sandbox:
                trace = run_example(exercise, sandbox, part.text, with_steps=True)
            yield "Each call that it makes, and what comes back:"
            yield _fenced("\n".join(call_tree.lines(trace, console.is_unicode())))
        elif part.output:
            yield from ("It prints:", _fenced(part.output))
    else:
        yield "*There is a live demo here on the pages. `grade serve` opens them.*"


def _fenced(text: str, language: str = "text") -> str:
    fence = "~~~~~~" if "```" in text else "```"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
