"""Records each step of one call of a student's function, and checks the calls made inside it.

The record is called a trace. An inner call is checked by comparing its value with the right one.
"""

import ast
import re
from pathlib import Path
from typing import NamedTuple

from grader.course.calls import Call
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.practice import Practice
from grader.errors import UsageError, suggest
from grader.feedback import wrong_calls
from grader.feedback.practice_runs import run_practice_cases
from grader.feedback.store import public_practice
from grader.feedback.tracing import ExecutionTrace, trace_call
from grader.results import Counterexample, Suspect
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.program import Program
from grader.student import own_work

_MAX_QUOTED_LENGTH = 200
_TEST_NAME = re.compile(r"[\w ./:-]+(\[.*\]| \(case \d+\))?")


class CheckedTrace(NamedTuple):
    """The recorded steps (the trace) of one call of a student's function, ready to be shown.

    Calls in it whose right value is known are marked as right or wrong.
    """

    title: str
    """The call as text, after any calls that were made to prepare for it."""
    trace: ExecutionTrace
    files: dict[str, str]
    """A map from each file's name in a report to the same file's name in the trace."""

    def locate(self, suspect: Suspect | None) -> tuple[object, ...]:
        """Return a suspect line's file, as the trace names it, and its line number.

        Return () if `suspect` is None.
        """
        return (self.files.get(suspect.file, ""), suspect.line) if suspect else ()


def trace_own_code(
    course: Course, exercise: Exercise, file: Path | None, text: str
) -> CheckedTrace:
    """Make the call in `text`, such as "negamax(4)", on the student's code, and record each step.

    If `text` has several calls, all are made but only the last is recorded. If it has none, use the
    smallest practice input that the student's code fails, or else the first visible test that it
    fails, or else the exercise's first example. `text` may also be the name of a visible test.
    """
    is_test = names_a_test(text, exercise)
    calls = [] if is_test else parse_calls(text, exercise)
    counterexample = None
    with open_sandbox(course.private_folders, exercise.needs) as sandbox:
        program = own_work.load(file, exercise, course, sandbox)
        if not program.exercise.language.has_top_level:
            raise UsageError("Only Python can be traced. In Java, use your editor's debugger.")
        practice = public_practice(exercise, sandbox)
        files = {source.name: name for name, source in program.sources.items()}
        if not (calls or is_test):
            calls, counterexample = _default_calls(program, practice)
        is_default = not (text.strip() or counterexample)
        if is_test or (is_default and exercise.with_shown_copies().spec.visible_tests):
            from grader.student.stepping_tests import trace_visible_test

            if traced := trace_visible_test(program, text.strip(), must_fail=bool(calls)):
                return CheckedTrace(*traced, files)
        if not calls:
            raise UsageError(
                f'{exercise.id} has no example to trace. Give a call, as in --call "f(1)".'
            )
        *earlier_calls, call = calls
        if call.function not in {*program.names, *exercise.wanted}:
            advice = suggest(call.function, program.submission.definitions)
            raise UsageError(f"Your file has no function {call.function}. {advice}")
        trace = trace_call(program, call, earlier_calls)
        oracle = wrong_calls.reference_oracle(practice, exercise, sandbox)
        wrong_calls.check_calls(trace, call, exercise, oracle)
    trace.ending += _verdict(trace, counterexample)
    return CheckedTrace("; ".join(each.text for each in calls), trace, files)


def names_a_test(text: str, exercise: Exercise) -> bool:
    """Return whether a student's text is meant as the name of a visible test, and not as a call."""
    has_tests = bool(exercise.spec.visible_tests or exercise.spec.shown_tests)
    return has_tests and bool(_TEST_NAME.fullmatch(text.strip()))


def parse_calls(text: str, exercise: Exercise) -> list[Call]:
    """Parse the calls that a student has typed. Raise UsageError if the text has anything else.

    `from ... import` statements are skipped, because a failing input that is copied from a report
    may start with them.
    """
    text = text.strip()
    try:
        statements = [each for each in ast.parse(text).body if not isinstance(each, ast.ImportFrom)]
        return [Call.parse(ast.get_source_segment(text, each) or "") for each in statements]
    except (ValueError, SyntaxError, MemoryError, RecursionError):
        sample = first_example(exercise) or "f(1)"
        raise UsageError(
            f'"{text[:_MAX_QUOTED_LENGTH]}" is not a call with plain values, such as "{sample}".'
        ) from None


def first_example(exercise: Exercise) -> str:
    """Return the text of an exercise's first example call, or "" if it has none.

    If no example is a plain call, as with doctests, and the exercise has a game to play, return the
    call that asks the student's code for the first move.
    """
    calls = [each.call for each in exercise.spec.examples if each.call]
    calls += (play.call_for(play.call, ()) for play in exercise.spec.play)
    return calls[0].text if calls else ""


def _default_calls(
    program: Program, practice: Practice
) -> tuple[list[Call], Counterexample | None]:
    """Choose the calls to trace when the student has given none.

    Return the calls of the smallest practice input that the program fails, together with that
    counterexample. If it fails none, return the exercise's first example, if any, and None.
    """
    if found := run_practice_cases(program, practice).counterexample:
        return [Call.named(text) for text in (*found.before, found.attempt.call)], found
    example = first_example(program.exercise)
    return [Call.named(example)] if example else [], None


def _verdict(trace: ExecutionTrace, counterexample: Counterexample | None) -> str:
    """Return the sentences that tell a student whether the traced call gave the right value.

    They follow the sentence that says how the call ended. They also name the first wrong call
    inside it, if there is one.
    """
    root = trace.calls.inner[0] if trace.calls.inner else trace.calls
    if counterexample:
        if root.is_right:
            reason = str(counterexample.cause)
        else:
            reason = f"Expected: {counterexample.attempt.expected}."
        text = f" {reason} This is your smallest failing input."
    elif root.is_right is None:
        text = " It is not checked: the right answer is not known here." if trace.is_whole else ""
    elif root.is_right:
        text = " That is the right value."
    else:
        text = f" Expected: {root.expected}."
    first_wrong = trace.calls.first_wrong
    if first_wrong and first_wrong is not root:
        text += f"\nThe first wrong call is {trace.steps[first_wrong.start].as_call}."
    return text
