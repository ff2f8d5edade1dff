"""Checks that a lesson tells the truth: its code runs, and prints what the lesson says."""

from collections.abc import Iterator

from grader.authoring.findings import Finding
from grader.course.exercise import Exercise
from grader.course.questions import is_right, read_keys
from grader.errors import UsageError
from grader.feedback.tracing import Trace
from grader.sandbox.base import Sandbox
from grader.student.lessons.generated import QuestionGenerator
from grader.student.lessons.lesson import Part, read_lesson
from grader.student.lessons.running import run_example

_TRIED = 30


def check_lesson(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    for part in read_lesson(exercise):
        if part.kind in ("run", "steps"):
            trace = run_example(exercise, sandbox, part.text, with_steps=part.kind == "steps")
            yield from check_output(exercise, part, trace)


def check_output(exercise: Exercise, part: Part, trace: Trace) -> Iterator[Finding]:
    if not trace.is_whole:
        fault = f"this code does not run to its end: {trace.ending}"
    elif _lines(trace.printed) != _lines(part.output or ""):
        fault = f"put what this code prints in an output block after it:\n{trace.printed}"
    else:
        return
    yield Finding("lesson", exercise.lesson, fault, part.line)


def check_questions(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    keys = read_keys(exercise)
    if exercise.spec.questions and not keys:
        yield Finding("key", exercise.key_file, "the questions have no key. Add this file.")
        return
    for question in exercise.spec.questions:
        if question.kind == "predict":
            trace = run_example(exercise, sandbox, question.code, with_steps=False)
            if not (trace.is_whole and is_right(question, keys[question.id], (trace.printed,))):
                does = f"prints:\n{trace.printed}" if trace.is_whole else f"fails: {trace.ending}"
                yield Finding(
                    "key", exercise.key_file, f'"{question.id}" is wrong. Its code {does}'
                )


def check_play(exercise: Exercise) -> Iterator[Finding]:
    for call in (each for play in exercise.spec.play for each in (play.call, play.shows) if each):
        if (name := call.partition("(")[0].strip()) not in exercise.wanted:
            message = f'there is no function "{name}" to play with.'
            yield Finding("play", exercise.yaml_file, message)


def check_makers(exercise: Exercise) -> Iterator[Finding]:
    if not exercise.question_makers.is_file():
        return
    try:
        generator = QuestionGenerator(exercise)
        for number in range(_TRIED):
            if generator.make(number, f"{number}") != generator.make(number, f"{number}"):
                message = "one seed gives different questions. Draw only from the `random` given."
                yield Finding("makers", exercise.question_makers, message)
                return
    except UsageError as error:
        yield Finding("makers", None, str(error))


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.strip("\n").split("\n")]
