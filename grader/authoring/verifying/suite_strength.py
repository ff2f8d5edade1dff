"""Looks for wrong programs that get full marks, which show that the suite is too weak.

It tries three kinds: a program that does nothing, mutants of the reference (`mutants.py`), and
copies of the reference that return fake answers (`unchecked_answers.py`).
"""

import ast
import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

from grader.authoring.own_programs import ProgramGrader
from grader.authoring.verifying.findings import Finding
from grader.authoring.verifying.mutants import mutated_programs
from grader.authoring.verifying.unchecked_answers import find_unchecked_answers
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.python.parsing import parse
from grader.course.practice import Case, Practice
from grader.course.submissions.model import Submission, with_texts
from grader.feedback import building
from grader.feedback.behaviours import describe_behaviour
from grader.judge.checks.practice import wrong_answers
from grader.sandbox.base import Sandbox
from grader.sandbox.program.display import show_choices
from grader.sandbox.program.program import Program, load_author_program

_MAX_GUESSED_CASES = 300
_SECONDS_WITH_GUESSED_CASES = 10
"""The time for grading mutants if the exercise has no `practice.py`.

A mutant that keeps full marks is then only a note, which is not worth a long wait.
"""
_DOES_NOTHING = -1
"""The key of the program that does nothing. The mutants are numbered from 0."""


def check_suite_strength(
    grader: ProgramGrader, practice: Practice, suite_calls: Sequence[Call], sandbox: Sandbox
) -> tuple[int, list[Finding]]:
    """Look for wrong programs that get full marks, which show that the suite is too weak.

    Return the number of mutants that were graded, and the problems that were found. A mutant is
    reported only if it also gives a wrong answer for some practice input. If the exercise has no
    `practice.py`, inputs are made by varying `suite_calls`, the calls that the hidden tests make.
    Such an input may be invalid, so the mutant then gets a note and does not fail the exercise.
    """
    exercise = grader.exercise
    reference = load_author_program(exercise.reference, exercise, sandbox).submission
    is_guessing = not exercise.practice_file.is_file()
    cases: Sequence[Case]
    if not is_guessing:
        cases = practice.cases
    elif not suite_calls:
        cases = ()
    elif exercise.spec.ladder:
        cases = ()  # In a game, a move that differs from the reference's need not be wrong.
    else:
        cases = _guess_cases(exercise, suite_calls, sandbox)

    # Without cases, there is no way to show that a mutant with full marks is wrong.
    mutants = list(mutated_programs(reference, exercise.parts)) if cases else []
    programs = {_DOES_NOTHING: _program_that_does_nothing(exercise, reference)}
    programs |= {number: program for number, (_, _, program) in enumerate(mutants)}
    findings = []
    with _without_rules(grader) as suite_grader:
        seconds = _SECONDS_WITH_GUESSED_CASES if is_guessing else math.inf
        has_full_marks = suite_grader.full_marks(programs, seconds)
        # Another tool's tests must give that tool's scores, so they cannot be made stricter.
        if not (has_full_marks[_DOES_NOTHING] or exercise.spec.tests_from):
            findings += find_unchecked_answers(exercise, reference, suite_grader)

    for number, (part, mutant, program) in enumerate(mutants):
        if not has_full_marks.get(number):
            continue
        if failure := _describe_first_failure(Program(program, exercise, sandbox), cases):
            fix = "Add a check for that."
            if is_guessing:
                fix = "If the task allows that input, test it."
            message = (
                f"the mutant with `{mutant.after}` for `{mutant.before}` keeps full marks, "
                f"yet {failure}. {fix}"
            )
            file = exercise.private / part
            findings.append(Finding("mutant", file, message, mutant.line, is_fault=not is_guessing))
    if has_full_marks[_DOES_NOTHING]:
        message = "a program that does nothing gets full marks. Assert on what it returns."
        file = exercise.suite[0] if exercise.suite else exercise.public
        findings.append(Finding("weak-suite", file, message))
    return len(has_full_marks) - 1, findings


@contextlib.contextmanager
def _without_rules(grader: ProgramGrader) -> Iterator[ProgramGrader]:
    """Yield a grader that ignores the `rules` in exercise.yaml, such as "must use recursion".

    That is `grader` itself if there are none. A rule could fail a generated program for how it is
    written, and so hide a weak suite.
    """
    if grader.exercise.spec.rules:
        exercise = grader.exercise.with_spec(rules=())
        with ProgramGrader(exercise, grader.seed, grader.jobs) as new_grader:
            yield new_grader
    else:
        yield grader


def _program_that_does_nothing(exercise: Exercise, reference: Submission) -> Submission:
    """Return a program in which every function and method that students must write returns None."""
    program = reference
    for part in exercise.parts:
        wanted = exercise.only(part).wanted
        functions = [name for name, each in wanted.items() if each.parameters is not None]
        text = "".join(map(_empty_function, functions))
        for node in parse(program.modules.get(part, program.main).text).body:
            if isinstance(node, ast.ClassDef) and node.name in wanted:
                methods = [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
                # An empty copy of a class without methods, such as an exception, could be right.
                if methods:
                    body = "".join(f"    {_empty_function(name)}" for name in methods)
                    text += f"class {node.name}:\n{body}"
        program = with_texts(program, {part: text}, exercise.file) or program
    return program


def _empty_function(name: str) -> str:
    # With `pass` as its body, the judge would take the function for an unwritten stub.
    return f"def {name}(*args, **kwargs): del args\n"


def _describe_first_failure(program: Program, cases: Sequence[Case]) -> str:
    """Describe the first practice input in `cases` that the program gets wrong, or return ""."""
    for function in Practice(tuple(cases)).functions:
        for number, answer in wrong_answers(program, cases, function):
            case = cases[number]
            if answer.is_among(case.answers):
                return f"for {case.call.text} it does more work than is allowed"
            actual, expected = describe_behaviour(answer, case), show_choices(case.answers)
            return f"for {case.call.text} its answer is {actual}, not {expected}"
    return ""


def _guess_cases(exercise: Exercise, suite_calls: Sequence[Call], sandbox: Sandbox) -> list[Case]:
    """Make up practice inputs by changing the arguments of the hidden tests' calls a little.

    Return them with the reference's answers. The exercise may not allow such an input, so a program
    that fails one is not proven wrong.
    """
    calls = []
    for call in suite_calls:
        args, kwargs = call.arguments()
        for position, argument in enumerate(args):
            for value in _similar_values(argument):
                changed_args = [*args[:position], value, *args[position + 1 :]]
                with contextlib.suppress(ValueError):
                    calls.append(Call.of(call.function, *changed_args, **kwargs))
    distinct_calls = list(dict.fromkeys(calls))[:_MAX_GUESSED_CASES]
    guesses = [building.PracticeCall(call) for call in distinct_calls]
    return list(building.cases_from_reference(exercise, sandbox, guesses, public=False).values())


def _similar_values(value: Any) -> Iterator[Any]:
    """Yield small variations and edge cases of a bool, a number, a list, a tuple or a string."""
    if type(value) is bool:
        yield not value
    elif type(value) in (int, float):
        yield from (value + 1, value - 1, 0, 1, 2, -value, 2 * value)
    elif type(value) in (list, tuple, str):
        yield from (value[:0], value[:1], value[1:], value[::-1], value * 2)
        if value and type(value) is list:
            for first in _similar_values(value[0]):
                yield [first, *value[1:]]
