"""Lessons and step-throughs as pages that need no other file and no network."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from grader.course.exercise import Exercise
from grader.course.questions import practice_keys
from grader.errors import UsageError
from grader.feedback.tracing import Trace
from grader.reports import page
from grader.reports.wording import safe
from grader.results import Result
from grader.sandbox.base import Sandbox
from grader.student.lessons import demos
from grader.student.lessons.lesson import Part, markdown, read_lesson
from grader.student.lessons.running import run_example, uses_reference
from grader.student.lessons.task import task

TEMPLATES = Path(__file__).with_name("templates")
INDEX = "index.html"
_STEPPER = page.WIDGETS, TEMPLATES / "stepper.js"
SCRIPTS = (*_STEPPER, TEMPLATES / "typed_answers.js", TEMPLATES / "questions.js", *demos.SCRIPTS)
"""What a lesson needs, wherever its answers are kept."""
Shown = dict[str, Any]
"""A part of a lesson, with what came of running its code."""


def trace_page(title: str, trace: Trace, result: Result | None, place: Sequence[object]) -> str:
    """`result` has the suspect line, and `place` is that line's file in the trace and number."""
    values = {"title": title, "trace": as_data(trace, place), "result": result}
    return page.in_ascii(render(TEMPLATES / "trace.html", script=page.script(*_STEPPER), **values))


def site(
    exercises: Sequence[Exercise], sandbox: Sandbox, with_solutions: bool
) -> Iterator[tuple[str, str]]:
    """Each page's name and text."""
    script = page.script(*SCRIPTS, TEMPLATES / "kept_answers.js")
    links = [(quote(_name(each)), each) for each in exercises]
    yield INDEX, render(TEMPLATES / "index.html", links=links)
    for number, exercise in enumerate(exercises):
        text = render(
            TEMPLATES / "lesson.html",
            exercise=exercise,
            parts=run_lesson(exercise, sandbox, with_solutions),
            task=task(exercise, in_java=None),
            keys=practice_keys(exercise),
            before=links[number - 1] if number else None,
            after=links[number + 1] if number + 1 < len(links) else None,
            script=script,
        )
        yield _name(exercise), text


def _name(exercise: Exercise) -> str:
    return f"{exercise.id}{'-lesson' * (exercise.id.lower() == 'index')}.html"


def render(template: Path, **values: Any) -> str:
    return environment(template.parent).get_template(template.name).render(**values)


@cache
def environment(folder: Path) -> jinja2.Environment:
    """For templates in `folder` that show Markdown, or build on a lesson's."""
    made, parser = page.environment(folder, TEMPLATES), markdown()

    def prose(text: str) -> Markup:
        """What can scroll must take the keyboard's focus."""
        return Markup(re.sub("<(pre|table)>", r'<\1 tabindex="0">', parser.render(safe(text))))

    made.globals["prose"] = prose
    made.globals["inline"] = lambda text: Markup(parser.renderInline(safe(text)))
    return made


def run_lesson(exercise: Exercise, sandbox: Sandbox, with_solutions: bool) -> list[Shown]:
    parts = (_part(each, exercise, sandbox, with_solutions) for each in read_lesson(exercise))
    return list(filter(None, parts))


def _part(part: Part, exercise: Exercise, sandbox: Sandbox, with_solutions: bool) -> Shown | None:
    """Output on a page comes from running the code now."""
    shown: Shown = asdict(part) | {"is_about_java": part.is_about_java}
    if part.kind == "java":  # So that no reader needs a JDK. `grade verify` runs it.
        return shown | {"kind": "run"}
    if part.kind not in ("run", "steps"):
        return shown
    is_answer = uses_reference(part.text, exercise)
    if is_answer and not exercise.reference.exists():
        return None
    with_steps = part.kind == "steps" and (with_solutions or not is_answer)
    trace = run_example(exercise, sandbox, part.text, with_steps)
    if not trace.is_whole:
        raise UsageError(f"{exercise.lesson}:{part.line}: this code does not run. {trace.ending}")
    if not with_steps:
        return shown | {"kind": "run", "output": trace.printed}
    return shown | {"output": trace.printed, "trace": as_data(trace), "is_answer": is_answer}


def as_data(trace: Trace, suspect: Sequence[object] = ()) -> dict[str, Any]:
    """For `stepper.js`. `suspect` is a file of the trace, and a line."""
    steps = [
        {
            **step._asdict(),
            "function": safe(step.function),
            "value": safe(step.value),
            "variables": [list(map(safe, pair)) for pair in step.variables],
            "globals": step.globals and [list(map(safe, pair)) for pair in step.globals],
            "printed": safe(trace.printed[before : step.printed]),
        }
        for step, before in zip(trace.steps, [0, *(s.printed for s in trace.steps)], strict=False)
    ]
    first_wrong = trace.calls.first_wrong
    return {
        "verdicts": {
            str(call.start): [call.is_right, safe(call.expected)]
            for call in trace.calls.all()
            if call.is_right is not None
        },
        "suspect": suspect,
        "firstWrong": first_wrong and first_wrong.start,
        "sources": {name: safe(text) for name, text in trace.sources.items()},
        "steps": steps,
        "rest": safe(trace.printed[trace.steps[-1].printed if steps else 0 :]),
        "ending": safe(trace.ending),
    }
