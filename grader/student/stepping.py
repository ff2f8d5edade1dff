"""Follows the student's own code on one call, and checks the calls that it makes."""

import ast
from pathlib import Path
from typing import NamedTuple

from grader.course.calls import Call
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.practice import Practice
from grader.errors import UsageError, suggest
from grader.feedback import wrong_calls
from grader.feedback.store import public_practice
from grader.feedback.tracing import Trace, trace_call
from grader.feedback.tutor import advise
from grader.results import Counterexample, Suspect
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.program import Program
from grader.student import own_work


class Followed(NamedTuple):
    title: str
    trace: Trace
    files: dict[str, str]
    """From a file's name in a report to its name in the trace."""

    def place_of(self, suspect: Suspect | None) -> tuple[object, ...]:
        return (self.files.get(suspect.file, ""), suspect.line) if suspect else ()


def follow(course: Course, exercise: Exercise, file: Path | None, text: str) -> Followed:
    """Without a call in `text`, it takes the smallest failing input, else the first example."""
    calls, found = parse(text, exercise), None
    with open_sandbox(course.private_folders, exercise.needs) as sandbox:
        program = own_work.load(file, exercise, course, sandbox)
        if not program.exercise.language.has_top_level:
            raise UsageError("Only Python can be followed. In Java, use your editor's debugger.")
        practice = public_practice(exercise, sandbox)
        if not calls:
            calls, found = _choose(program, practice)
        if calls[-1].function not in {*program.names, *exercise.wanted}:
            advice = suggest(calls[-1].function, program.submission.definitions)
            raise UsageError(f"Your file has no function {calls[-1].function}. {advice}")
        trace = trace_call(program, calls[-1], calls[:-1])
        oracle = wrong_calls.from_reference(practice, exercise, sandbox)
        wrong_calls.check(trace, calls[-1], exercise, oracle)
    trace.ending += _verdict(trace, found)
    files = {source.name: name for name, source in program.sources.items()}
    return Followed("; ".join(call.text for call in calls), trace, files)


def parse(text: str, exercise: Exercise) -> list[Call]:
    """A report's failing input may start with the imports that Python would need."""
    try:
        statements = ast.parse(text := text.strip()).body
        kept = (each for each in statements if not isinstance(each, ast.ImportFrom))
        return [Call.parse(ast.get_source_segment(text, each) or "") for each in kept]
    except (ValueError, SyntaxError, MemoryError, RecursionError):
        sample = first_example(exercise) or "f(1)"
        raise UsageError(
            f'"{text[:200]}" is not a call with plain values, such as "{sample}".'
        ) from None


def first_example(exercise: Exercise) -> str:
    """Where the examples are doctests, it is the call for the start of the exercise's game."""
    calls = [each.call for each in exercise.spec.examples if each.call]
    calls += (play.call_for(play.call, ()) for play in exercise.spec.play)
    return calls[0].text if calls else ""


def _choose(program: Program, practice: Practice) -> tuple[list[Call], Counterexample | None]:
    if found := advise(program, practice).counterexample:
        return [Call.named(text) for text in (*found.before, found.attempt.call)], found
    if example := first_example(program.exercise):
        return [Call.named(example)], None
    raise UsageError(
        f'{program.exercise.id} has no example to trace. Give a call, as in --call "f(1)".'
    )


def _verdict(trace: Trace, found: Counterexample | None) -> str:
    root, wrong = next(iter(trace.calls.inner), trace.calls), trace.calls.first_wrong
    if found:
        told = str(found.cause) if root.is_right else f"Expected: {found.attempt.expected}."
        said = f" {told} This is your smallest failing input."
    elif root.is_right is None:
        said = " It is not checked: the right answer is not known here." * trace.is_whole
    else:
        said = " That is the right value." if root.is_right else f" Expected: {root.expected}."
    if wrong and wrong is not root:
        said += f"\nThe first wrong call is {trace.steps[wrong.start].as_call}."
    return said
