"""Finds programs that a suite should fail and does not: mutants, and one that does nothing."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from time import monotonic
from typing import Any

from grader.authoring.findings import Finding
from grader.authoring.mutants import mutants
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.feedback import building
from grader.feedback.observing import behaviour, wrong_answers
from grader.feedback.practice import Case, Practice
from grader.judge.pool import run_tasks
from grader.judge.suite import Suite
from grader.languages.python.outline import outline
from grader.languages.python.parsing import parse
from grader.languages.source import Source, Submission
from grader.program.checks import mark
from grader.program.display import show_choices
from grader.program.program import Program
from grader.sandbox.base import Sandbox
from grader.sandbox.host import Stopped

_MAX_GUESSES = 300
_GUESSING_SECONDS = 10
"""On guessed inputs a survivor is only a note, which is not worth a long wait."""


def probe(
    exercise: Exercise, practice: Practice, sandbox: Sandbox, seed: int, jobs: int
) -> tuple[int, list[Finding]]:
    """The number of mutants that were tried, and what came of it."""
    reference = building.load(exercise.reference, exercise, sandbox).submission
    guessed = not exercise.practice.is_file()
    cases = _guesses(exercise, sandbox) if guessed else practice.cases
    # Without a case to show that it is wrong, nothing could be said of a mutant that passes.
    tried = mutants(reference.tree) if cases else []
    functions = [name for name, each in exercise.wanted.items() if each.parameters is not None]
    idle = "".join(f"def {name}(*args, **kwargs):\n    del args\n" for name in functions)
    sources = [(len(tried), idle), *enumerate(mutant.source for mutant in tried)]
    deadline = monotonic() + (_GUESSING_SECONDS if guessed else math.inf)
    in_time = takewhile(lambda _: monotonic() < deadline, sources)
    tasks = ((n, partial(_try, source, reference, cases)) for n, source in in_time)
    results = sorted(run_tasks(exercise, seed, tasks, jobs), key=lambda pair: pair[0])
    findings = []
    for number, result in results:
        if isinstance(result, GraderError):
            raise result
        passes, difference = result
        if passes and number == len(tried):
            message = "a program that does nothing gets full marks. Assert on what it returns."
            findings.append(Finding("weak-suite", exercise.suite[0], message))
        elif passes and difference:
            mutant = tried[number]
            fix = "If the task allows that input, test it." if guessed else "Add a check for that."
            message = (
                f"the mutant with `{mutant.after}` for `{mutant.before}` keeps full marks, "
                f"yet {difference}. {fix}"
            )
            findings.append(
                Finding("mutant", exercise.reference, message, mutant.line, not guessed)
            )
    return len(results) - 1, findings


def _try(
    text: str, reference: Submission, cases: Sequence[Case], suite: Suite, sandbox: Sandbox
) -> tuple[bool, str]:
    """Whether a program gets full marks, and if so a case that it answers wrongly."""
    try:
        source = Source(reference.main.name, text)
        submission = Submission(source, outline(parse(text)), reference.helpers, reference.data)
        program = Program(submission, suite.exercise, sandbox)
    except (SyntaxError, Stopped):
        return False, ""
    if any(check.score < check.max_score for check in mark(suite, program, stop_at_failure=True)):
        return False, ""
    for function in Practice(tuple(cases)).functions:
        for number, answer in wrong_answers(program, cases, function):
            case = cases[number]
            if answer.is_among(case.answers):
                return True, f"for {case.call.text} it does more work than is allowed"
            does, due = behaviour(answer, case), show_choices(case.answers)
            return True, f"for {case.call.text} its answer is {does}, not {due}"
    return True, ""


def _guesses(exercise: Exercise, sandbox: Sandbox) -> list[Case]:
    """Inputs near the suite's own. They may be outside the task, so they prove no fault."""
    calls: dict[Call, None] = {}
    for call in building.suite_calls(exercise):
        args, kwargs = call.arguments()
        for place, argument in enumerate(args):
            for near in _near(argument):
                with contextlib.suppress(ValueError):
                    calls[
                        Call.of(call.function, *args[:place], near, *args[place + 1 :], **kwargs)
                    ] = None
    guesses = [building.Listed(call) for call in list(calls)[:_MAX_GUESSES]]
    return list(building.answered(exercise, sandbox, guesses, public=False).values())


def _near(value: Any) -> Iterator[Any]:
    if type(value) is bool:
        yield not value
    elif type(value) in (int, float):
        yield from (value + 1, value - 1, 0, 1, 2, -value, 2 * value)
    elif type(value) in (list, tuple, str):
        yield from (value[:0], value[:1], value[1:], value[::-1], value * 2)
        if value and type(value) is list:
            yield from ([near, *value[1:]] for near in _near(value[0]))
