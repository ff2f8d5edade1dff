"""Checks the calls in a trace, and finds the first that is wrong while its own calls are right."""

import ast
import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from grader.causes import Stopped
from grader.course.calls import Call, literal
from grader.course.exercise import Exercise
from grader.course.practice import Practice
from grader.feedback.tracing import Step, Trace, trace_call
from grader.host.protocol.wire import MAX_BYTES
from grader.sandbox.base import Sandbox
from grader.sandbox.program.answers import same
from grader.sandbox.program.display import show, show_choices
from grader.sandbox.program.program import Program, load_own
from grader.sandbox.program.sessions import PublicSession

Oracle = Callable[[Call], Sequence[Any] | None]
"""Gives the right answers to a call, or None if they are not known."""
_MANY = 10
_CUT_FROM = 60
"""A value of that many characters may have been shortened for the trace."""


def check(trace: Trace, root: Call, exercise: Exercise, oracle: Oracle) -> None:
    """Give a verdict to each call of the task's own functions, in a trace of `root`."""
    run = trace.calls
    for called in run.all():
        if called.end is None:
            continue
        first, last = trace.steps[run.inner[0].start], trace.steps[called.end]
        is_root = called is run.inner[0] and first.function == root.function
        call = root if is_root else _as_call(trace.steps[called.start], first, root, exercise)
        if call and (answers := oracle(call)):
            called.expected = show_choices(answers)
            with contextlib.suppress(ValueError):
                is_value = last.event == "return"
                called.is_right = is_value and any(same(_value(last.value), a) for a in answers)


def from_practice(practice: Practice) -> Oracle:
    answers = {
        case.call: case.answers for case in (*practice.extra, *practice.cases) if case.public
    }
    return answers.get


def from_reference(practice: Practice, exercise: Exercise, sandbox: Sandbox) -> Oracle:
    """The same, and the reference's answer for a function that has only one right answer.

    That is taken as so if it has many practice inputs, and none of them allows a choice.
    """
    known, choices = from_practice(practice), defaultdict(list)
    for case in (*practice.cases, *practice.extra):
        choices[_form(case.call)].append(len(case.answers))
    single = {form for form, each in choices.items() if len(each) >= _MANY and max(each) == 1}

    @cache
    def session() -> PublicSession:
        return PublicSession(load_own(exercise.reference, exercise, sandbox))

    @cache
    def answers(call: Call) -> Sequence[Any] | None:
        if (found := known(call)) or exercise.is_handed_out or _form(call) not in single:
            return found
        with contextlib.suppress(ValueError, Stopped):
            if (answer := session().ask(call)).returned:
                return [literal(show(answer.value, MAX_BYTES))]
        single.clear()  # It may have run out of time, and would on the next call too.
        return None

    return answers


def _form(call: Call) -> tuple[str, int]:
    return call.function, sum(map(len, call.arguments()))


def lines_of(program: Program, call: Call, practice: Practice) -> set[tuple[str, int]]:
    """What the first wrong call runs, outside those of its own calls that are known to be right."""
    exercise = program.exercise
    uses = exercise.language.uses(program.submission.main.text)
    if not any(name in exercise.wanted for names in uses.values() for name in names):
        return set()  # Only the call itself can be checked, so that says nothing new.
    trace = trace_call(program, call)
    check(trace, call, exercise, from_practice(practice))
    if not (wrong := trace.calls.first_wrong):
        return set()
    numbers = set(range(wrong.start, wrong.end or 0))
    for right in (each for each in wrong.all() if each.is_right):
        numbers -= set(range(right.start, (right.end or 0) + 1))
    return {(trace.steps[n].file, trace.steps[n].line) for n in numbers}


def _as_call(step: Step, first: Step, root: Call, exercise: Exercise) -> Call | None:
    """None unless it is one that the task defines. Further parameters must be as at the start."""
    wanted = exercise.wanted.get(step.function)
    if not (wanted and wanted.parameters is not None):
        return None
    count = wanted.required
    further = step.variables[count:]
    if further and (step.function != first.function or further != first.variables[count:]):
        return None
    given = map(ast.unparse, getattr(ast.parse(root.text, mode="eval").body, "args", ()))
    # A game or a function is shown by its kind alone, and is the one that the first call got.
    known = {shown: text for (_, shown), text in zip(first.variables, given, strict=False)}
    try:
        texts = [known.get(shown) or repr(_value(shown)) for _, shown in step.variables[:count]]
        return Call.parse(f"{step.function}({', '.join(texts)})")
    except ValueError:
        return None


def _value(shown: str) -> Any:
    """Raises ValueError unless the text is all of a plain value."""
    value = literal(shown)
    if "Ellipsis" in repr(value) or (len(shown) >= _CUT_FROM and "..." in shown):
        raise ValueError("it has been shortened")
    return value
