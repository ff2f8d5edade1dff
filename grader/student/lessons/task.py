"""The last section of a lesson: the task, with its examples."""

from grader.course.exercise import Exercise
from grader.course.model import Example
from grader.judge.checks.examples import command_of
from grader.reports.wording import safe
from grader.sandbox.program.display import show_choices


def _example(example: Example, exercise: Exercise) -> str:
    """What a script prints with no input is for the task to say."""
    if example.call:
        return f"{example.call.text}  # {show_choices(example.answers)}"
    if example.feeds_script:
        return f"# {command_of(example, exercise)}\n# It prints: {' or '.join(example.prints)}"
    return example.doctest


def task(exercise: Exercise, in_java: bool | None, is_live: bool = False) -> str:
    """The section that ends every lesson, as Markdown. None is for readers of both languages."""
    spec = exercise.spec
    examples = [text for each in spec.examples if (text := _example(each, exercise))]
    shown = "\n".join(["```python", *examples, "```"]) if examples else ""
    terms = [f"- Rule: {rule.text}." for rule in spec.rules]
    terms += [f"- You may import `{name}`." for name in spec.packages if "pytest" not in name]
    terms += [f"- `{name}` is beside your file when it is graded." for name in spec.files]
    terms += [f"- `{name}` has tests that you can read." for name in exercise.visible_tests]
    terms += [f"- In Java: `{text}`, in `Main.java`." for text in spec.java if in_java is not False]
    listed = "".join(f"{term}\n" for term in terms) + "\n" * bool(terms)
    names = ["Main.java"] if in_java else spec.file
    files = " and ".join(f"`exercises/{exercise.id}/{name}`" for name in names)
    stuck = f" If you are stuck, try `grade hint {exercise.id}`." * bool(spec.hints)
    then = (
        ". Each time that you save, it is graded here."
        if is_live
        else f", then run `grade {exercise.id}`.{stuck}"
    )
    stated = f"## The task\n\n{spec.task or spec.title}\n\n{listed}{shown}"
    return safe(f"{stated}\n\nWrite your code in {files}{then}")
