"""`grade learn ID` shows an exercise's lesson in the terminal."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from grader.cli import console, courses
from grader.cli.parser import Parser
from grader.errors import count_with_noun

if TYPE_CHECKING:
    from grader.course.catalogue import Course
    from grader.course.exercise import Exercise
    from grader.student.lessons.lesson import Part


def make_parser() -> Parser:
    parser = Parser("learn", "Read a lesson.")
    parser.add_exercise_id()
    return parser


def run(options: Namespace) -> int:
    from grader.reports.wording import safe
    from grader.student.lessons.lesson import read_lesson, task_section
    from grader.student.workspace import works_in_java

    course, exercise = courses.exercise_to_read(options)
    in_java = works_in_java(exercise)
    parts = [part for part in read_lesson(exercise) if in_java or not part.is_about_java]
    if any(part.kind == "steps" for part in parts):
        courses.to_run(options.course)  # Such a part is run, so the user must accept the course.

    blocks = [f"# {exercise.id}: {exercise.spec.title}"]
    for part in parts:
        blocks += _markdown_blocks(part, exercise, course)
    blocks.append(task_section(exercise, in_java))
    if count := len(exercise.spec.questions):
        questions = count_with_noun(count, "question")
        blocks.append("## Questions")
        blocks.append(f"Check what you have learned: `grade quiz {exercise.id}` asks {questions}.")
    text = safe("\n\n".join(blocks))
    # Without colours, the raw Markdown is clearer: its symbols show what is code or a heading.
    if console.wants_colour():
        text = _render_in_colour(text)
    console.print_paged(text)
    return 0


def _render_in_colour(markdown: str) -> str:
    """Return Markdown as text with the terminal's colour codes, wrapped to the terminal."""
    import shutil

    from rich.console import Console
    from rich.markdown import Markdown

    screen = Console(width=min(shutil.get_terminal_size().columns, console.MAX_WIDTH))
    with screen.capture() as captured:
        screen.print(Markdown(markdown, code_theme="ansi_light", hyperlinks=False))
    return captured.get()


def _markdown_blocks(part: "Part", exercise: "Exercise", course: "Course") -> Iterator[str]:
    """Yield the Markdown that shows a lesson's prose, code block or demo in the terminal."""
    if part.kind in ("prose", "java-note"):
        yield part.text
    elif part.kind == "demo":
        yield "*The web version of this lesson has a live demo here. Run `grade serve` to see it.*"
    else:
        yield _code_block(part.text, "java" if part.kind == "java" else "python")
        if part.kind == "steps" and _can_run(part.text, exercise):
            yield "These are the calls that it makes, and what each one returns:"
            yield _code_block(_draw_calls(part.text, exercise, course))
        elif part.output:
            yield "It prints:"
            yield _code_block(part.output)


def _can_run(code: str, exercise: "Exercise") -> bool:
    """Return whether a lesson's code can run here. It cannot if it imports a missing reference."""
    from grader.student.lessons.running import uses_reference

    return exercise.reference.exists() or not uses_reference(code, exercise)


def _draw_calls(code: str, exercise: "Exercise", course: "Course") -> str:
    """Run a lesson's code in the sandbox, and return the tree of its calls as text."""
    from grader.sandbox.choice import open_sandbox
    from grader.student.lessons import call_tree
    from grader.student.lessons.running import run_example

    with open_sandbox(course.private_folders) as sandbox:
        trace = run_example(exercise, sandbox, code, with_steps=True)
    return "\n".join(call_tree.draw(trace, console.supports_unicode()))


def _code_block(text: str, language: str = "text") -> str:
    """Return the text as a fenced Markdown code block."""
    fence = "~~~~~~" if "```" in text else "```"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
