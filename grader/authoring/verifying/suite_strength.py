"""Finds programs that a suite should fail and does not: mutants, junk and an idle one."""

import ast
import contextlib
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from time import monotonic
from typing import Any, TypeVar

from grader.authoring.findings import Finding
from grader.authoring.mutants import mutants_of
from grader.authoring.verifying.unchecked_answers import unchecked_answers
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.python.parsing import parse
from grader.course.practice import Case, Practice
from grader.course.submissions.model import Submission, with_texts
from grader.errors import GraderError, NoScore
from grader.feedback import building
from grader.feedback.grading import Grade
from grader.feedback.observing import behaviour
from grader.judge.checks.practice import wrong_answers
from grader.judge.entry import Judge
from grader.sandbox.base import Sandbox
from grader.sandbox.program.display import show_choices
from grader.sandbox.program.program import Program, load_own

_MAX_GUESSES = 300
_GUESSING_SECONDS = 10
"""On guessed inputs a survivor is only a note, which is not worth a long wait."""
_JUNK_SECONDS = 20
"""For each round of junk answers. Junk can make a test wait for its time limit."""
K = TypeVar("K")


def probe(
    exercise: Exercise,
    practice: Practice,
    suite_calls: Sequence[Call],
    sandbox: Sandbox,
    seed: int,
    jobs: int,
) -> tuple[int, list[Finding]]:
    """The number of mutants that were tried, and what came of it."""
    reference = load_own(exercise.reference, exercise, sandbox).submission
    guessed = not exercise.practice_file.is_file()
    cases: Sequence[Case] = _guesses(exercise, suite_calls, sandbox) if guessed else practice.cases
    cases = () if guessed and exercise.spec.ladder else cases  # Another answer is no wrong one.
    # Without a case to show that it is wrong, nothing could be said of a mutant that passes.
    tried = list(mutants_of(reference, exercise.parts)) if cases else []
    programs = {len(tried): _idle(exercise, reference)}
    programs |= {number: program for number, (_, _, program) in enumerate(tried)}
    findings = []
    # These programs test the suite. A rule would fail them for how they are written.
    with Judge(exercise.with_spec(rules=()), seed, jobs, for_author=True) as judge:
        results = _passing(judge, _GUESSING_SECONDS if guessed else math.inf, programs.items())
        if not results[len(tried)]:
            passing = partial(_passing, judge, _JUNK_SECONDS)
            findings += unchecked_answers(exercise, reference, passing)
    for number, passes in sorted(results.items()):
        if passes and number == len(tried):
            message = "a program that does nothing gets full marks. Assert on what it returns."
            findings.append(Finding("weak-suite", [*exercise.suite, exercise.public][0], message))
        elif passes and (
            difference := _difference(Program(programs[number], exercise, sandbox), cases)
        ):
            part, mutant, _ = tried[number]
            fix = "If the task allows that input, test it." if guessed else "Add a check for that."
            message = (
                f"the mutant with `{mutant.after}` for `{mutant.before}` keeps full marks, "
                f"yet {difference}. {fix}"
            )
            findings.append(
                Finding("mutant", exercise.private / part, message, mutant.line, not guessed)
            )
    return len(results) - 1, findings


def _passing(
    judge: Judge, seconds: float, programs: Iterable[tuple[K, Submission]]
) -> dict[K, bool]:
    """Whether each gets full marks. Those that are not started within the time are left out."""
    deadline, passes = monotonic() + seconds, {}
    in_time = takewhile(lambda _: monotonic() < deadline, programs)
    gradings = (
        (key, Grade(each, with_feedback=False, stop_at_failure=True)) for key, each in in_time
    )
    for key, result in judge.run_all(gradings):
        if isinstance(result, GraderError) and not isinstance(result, NoScore):
            raise result
        passes[key] = not isinstance(result, GraderError) and result.full_marks
    return passes


def _idle(exercise: Exercise, reference: Submission) -> Submission:
    for part in exercise.parts:
        wanted = exercise.only(part).wanted
        functions = [name for name, each in wanted.items() if each.parameters is not None]
        text = "".join(map(_idle_function, functions))
        for node in parse(reference.modules.get(part, reference.main).text).body:
            if isinstance(node, ast.ClassDef) and node.name in wanted:
                methods = [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
                # A class without methods, such as an exception, may be complete as it stands.
                if methods:
                    body = "".join(f"    {_idle_function(name)}" for name in methods)
                    text += f"class {node.name}:\n{body}"
        reference = with_texts(reference, {part: text}, exercise.file) or reference
    return reference


def _idle_function(name: str) -> str:
    return f"def {name}(*args, **kwargs): del args\n"


def _difference(program: Program, cases: Sequence[Case]) -> str:
    """Words for a case that a program answers wrongly, if there is one."""
    for function in Practice(tuple(cases)).functions:
        for number, answer in wrong_answers(program, cases, function):
            case = cases[number]
            if answer.is_among(case.answers):
                return f"for {case.call.text} it does more work than is allowed"
            does, due = behaviour(answer, case), show_choices(case.answers)
            return f"for {case.call.text} its answer is {does}, not {due}"
    return ""


def _guesses(exercise: Exercise, suite_calls: Sequence[Call], sandbox: Sandbox) -> list[Case]:
    """Inputs near the suite's own. They may be outside the task, so they prove no fault."""
    calls: dict[Call, None] = {}
    for call in suite_calls:
        args, kwargs = call.arguments()
        for place, argument in enumerate(args):
            for near in _near(argument):
                with contextlib.suppress(ValueError):
                    calls[
                        Call.of(call.function, *args[:place], near, *args[place + 1 :], **kwargs)
                    ] = None
    guesses = [building.PracticeCall(call) for call in list(calls)[:_MAX_GUESSES]]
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
