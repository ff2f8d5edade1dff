"""Splits a `lesson.md` into prose, code and interactive demos.

This module also writes the description of the exercise's task, which ends each lesson.
docs/reference/lessons.md describes the format.
"""

import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from markdown_it import MarkdownIt

from grader.course.exercise import Exercise
from grader.course.model import Example
from grader.decoding import decode
from grader.errors import UsageError, suggest, unreadable_error
from grader.judge.checks.examples import command_of
from grader.reports.wording import safe
from grader.sandbox.program.display import show_choices
from grader.student.lessons import demos

PartKind = Literal["prose", "run", "steps", "java", "java-note", "demo"]

_KIND_BY_LABEL: dict[str, PartKind] = {
    "python run": "run",
    "python steps": "steps",
    "java run": "java",
    "java note": "java-note",
    **{f"demo {name}": "demo" for name in demos.NAMES},
}
"""The kind of part that a fenced code block is, by the label after its opening backticks."""

_SPECIAL_LABEL = re.compile("python .|java (run|note)$|demo|output$")
"""The pattern for a label that is special, or a likely typo of one. Other blocks count as prose."""


@dataclass(frozen=True)
class Part:
    """One part of a lesson: a stretch of prose, a block of code to run, or an interactive demo."""

    kind: PartKind
    text: str
    line: int = 1
    """The line of `lesson.md` at which this part starts."""
    output: str | None = None
    """The text that the code should print, from the `output` block after it, if there is one."""
    demo: str = ""
    """The name of the demo, if this part is one."""

    @property
    def is_about_java(self) -> bool:
        return self.kind in ("java", "java-note")


def markdown_parser() -> MarkdownIt:
    """Return the Markdown parser for lessons.

    It treats raw HTML as plain text. It has no images, because they would need the network.
    """
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def read_lesson(exercise: Exercise) -> list[Part]:
    """Return an exercise's lesson, split into prose, code and demos, or [] if it has no lesson.

    Raise UsageError if the lesson cannot be read, or has an invalid code block.
    """
    path = exercise.lesson
    try:
        text = safe(decode(path.read_bytes()).text)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise unreadable_error(path, error) from None
    lines = text.split("\n")
    parts: list[Part] = []
    prose_start = 0
    for token in markdown_parser().parse(text):
        label = " ".join(token.info.split())
        if token.type != "fence" or not token.map or not _SPECIAL_LABEL.match(label):
            continue
        block_start, block_end = token.map
        parts += _prose_between(lines, prose_start, block_start)
        prose_start = block_end
        line = block_start + 1
        if label != "output":
            parts.append(_parse_block(path, line, label, token.content))
        elif parts and _can_take_output(parts[-1]):
            parts[-1] = replace(parts[-1], output=token.content)
        else:
            raise UsageError(f"{path}:{line}: put this output right after the code that prints it.")
    return parts + _prose_between(lines, prose_start, len(lines))


def _prose_between(lines: list[str], start: int, end: int) -> list[Part]:
    """Return a list with one `Part` for the prose in `lines[start:end]`, or [] if that is blank."""
    prose = "\n".join(lines[start:end]).strip("\n ")
    return [Part("prose", prose, start + 1)] if prose else []


def _can_take_output(part: Part) -> bool:
    """Return whether a part of a lesson is code whose expected output has not been given yet.

    Only such a part may be followed by a code block that is labelled `output`.
    """
    return part.kind in ("run", "steps", "java") and part.output is None


def _parse_block(path: Path, line: int, label: str, text: str) -> Part:
    """Return the `Part` for a lesson's fenced code block, whose `label` is such as "python run".

    Raise UsageError if the label is unknown, or if the block is a demo whose JSON is invalid.
    """
    if label not in _KIND_BY_LABEL:
        advice = suggest(label, _KIND_BY_LABEL)
        raise UsageError(f'{path}:{line}: there is no block "{label}". {advice}')
    kind = _KIND_BY_LABEL[label]
    if kind != "demo":
        return Part(kind, text, line)
    name = label.removeprefix("demo ")
    if fault := demos.find_fault(name, text):
        raise UsageError(f"{path}:{line}: {fault}")
    return Part(kind, text, line, demo=name)


def task_section(exercise: Exercise, in_java: bool | None, is_live: bool = False) -> str:
    """Return the section that ends every lesson, as Markdown: the task, its rules and examples.

    `in_java` says whether the reader works in Java, and is None if that is not known. `is_live` is
    for the pages of `grade serve`, where the student does not have to run a command to be graded.
    """
    spec = exercise.spec
    text = f"## The task\n\n{spec.task or spec.title}\n\n"
    if conditions := _task_conditions(exercise, with_java=in_java is not False):
        text += "".join(f"- {condition}\n" for condition in conditions) + "\n"
    examples = [_format_example(example, exercise) for example in spec.examples]
    if any(examples):
        text += "\n".join(["```python", *filter(None, examples), "```"])

    names = ["Main.java"] if in_java else spec.file
    files = " and ".join(f"`exercises/{exercise.id}/{name}`" for name in names)
    if is_live:
        text += f"\n\nWrite your code in {files}. Each time that you save, it is graded here."
    else:
        text += f"\n\nWrite your code in {files}, then run `grade {exercise.id}`."
        if spec.hints:
            text += f" If you are stuck, try `grade hint {exercise.id}`."
    return safe(text)


def _task_conditions(exercise: Exercise, with_java: bool) -> list[str]:
    """Return a sentence for each rule, allowed package and provided file of an exercise."""
    spec = exercise.spec
    sentences = [f"Rule: {rule.text}." for rule in spec.rules]
    sentences += [f"You may import `{name}`." for name in spec.packages if "pytest" not in name]
    sentences += [f"`{name}` is beside your file when it is graded." for name in spec.files]
    tests = exercise.with_shown_copies().visible_tests
    sentences += [f"`{name}` has tests that you can read." for name in tests]
    if with_java:
        sentences += [f"In Java: `{signature}`, in `Main.java`." for signature in spec.java]
    return sentences


def _format_example(example: Example, exercise: Exercise) -> str:
    """Return one of an exercise's examples as Python text, for the task at the end of its lesson.

    Return "" for an example that only runs the student's file as a script, without input, to
    print one line. The author's text of the task must say what that is.
    """
    if example.call:
        return f"{example.call.text}  # {show_choices(example.answers)}"
    if example.has_block:
        blocks = (textwrap.indent(each, "#   ", lambda line: True) for each in example.prints)
        heading = f"# {command_of(example, exercise)}\n# It prints these lines, in this order:\n"
        return heading + "\n# Or these:\n".join(blocks)
    if example.has_script_input:
        return f"# {command_of(example, exercise)}\n# It prints: {' or '.join(example.prints)}"
    return example.doctest
