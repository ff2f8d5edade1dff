"""Checks an exercise's teaching material, for `grade verify`.

That is its lesson, its questions, and the games listed under `play` in exercise.yaml.
"""

from collections.abc import Iterator

from grader.authoring.verifying.findings import Finding
from grader.course.exercise import Exercise
from grader.course.questions import is_right, read_keys
from grader.errors import UsageError
from grader.feedback.tracing import ExecutionTrace
from grader.sandbox.base import Sandbox
from grader.student.lessons.generated import QuestionGenerator
from grader.student.lessons.lesson import Part, read_lesson
from grader.student.lessons.running import run_example

_GENERATED_QUESTIONS_TO_TRY = 30


def check_lesson(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    """Run each Python example of the lesson, and check that it prints what the lesson says."""
    for part in read_lesson(exercise):
        if part.kind in ("run", "steps"):
            trace = run_example(exercise, sandbox, part.text, with_steps=part.kind == "steps")
            yield from check_output(exercise, part, trace)


def check_output(exercise: Exercise, part: Part, trace: ExecutionTrace) -> Iterator[Finding]:
    """Yield a fault if a lesson's example stopped early, or did not print what the lesson says.

    `part` is the example, with the text of the `output` code block that follows it in the lesson.
    `trace` records what happened when it was run.
    """
    if not trace.is_whole:
        message = f"this code does not run to its end: {trace.ending}"
    elif _lines(trace.printed) != _lines(part.output or ""):
        message = f"put what this code prints in an output block after it:\n{trace.printed}"
    else:
        return
    yield Finding("lesson", exercise.lesson, message, part.line)


def check_questions(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    """Yield a fault if the lesson's questions have no answer key, or if the key is provably wrong.

    A `predict` question asks what some code prints. That code is run, and its output is compared
    with the key.
    """
    keys = read_keys(exercise)
    if exercise.spec.questions and not keys:
        yield Finding("key", exercise.key_file, "the questions have no answer key. Add this file.")
        return
    for question in exercise.spec.questions:
        if question.kind != "predict":
            continue
        trace = run_example(exercise, sandbox, question.code, with_steps=False)
        if not trace.is_whole:
            outcome = f"fails: {trace.ending}"
        elif not is_right(question, keys[question.id], (trace.printed,)):
            outcome = f"prints:\n{trace.printed}"
        else:
            continue
        message = f'the answer to "{question.id}" is wrong. Its code {outcome}'
        yield Finding("key", exercise.key_file, message)


def check_play(exercise: Exercise) -> Iterator[Finding]:
    """Yield a fault for each game that calls a function which students are not asked to write.

    The games, and the calls that get a program's moves, are listed under `play` in exercise.yaml.
    """
    for play in exercise.spec.play:
        for call in filter(None, (play.call, play.shows)):
            name = call.partition("(")[0].strip()
            if name not in exercise.wanted:
                message = f'there is no function "{name}" to play with.'
                yield Finding("play", exercise.yaml_file, message)


def check_question_makers(exercise: Exercise) -> Iterator[Finding]:
    """Yield a fault if the exercise's generator of random questions fails or is not repeatable.

    The generator is the optional file `question_makers.py`. One seed must always give the same
    question.
    """
    if not exercise.question_makers.is_file():
        return
    try:
        generator = QuestionGenerator(exercise)
        for number in range(_GENERATED_QUESTIONS_TO_TRY):
            seed = str(number)
            if generator.make(number, seed) != generator.make(number, seed):
                message = (
                    "one seed gives different questions. Take random numbers only from the "
                    "`random` argument."
                )
                yield Finding("makers", exercise.question_makers, message)
                return
    except UsageError as error:
        yield Finding("makers", None, str(error))


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.strip("\n").split("\n")]
