"""Checks each call that a student's program made in a recorded run, to find the first wrong one.

The first wrong call returns a wrong answer although no call inside it is known to. So the bug is
probably in the lines that it runs itself.
"""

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
from grader.feedback.tracing import ExecutionTrace, TraceStep, trace_call
from grader.host.protocol.wire import MAX_BYTES
from grader.sandbox.base import Sandbox
from grader.sandbox.program.answers import same
from grader.sandbox.program.display import show, show_choices
from grader.sandbox.program.program import Program, load_author_program
from grader.sandbox.program.sessions import PublicSession

Oracle = Callable[[Call], Sequence[Any] | None]
"""A function that returns the right answers to a call, or None if they are not known."""

_MIN_CASES_TO_TRUST_REFERENCE = 10
_MIN_SHORTENED_LENGTH = 60
"""A value whose text is at least this long may have been shortened for the trace."""


def check_calls(trace: ExecutionTrace, root: Call, exercise: Exercise, oracle: Oracle) -> None:
    """Set `is_right` and `expected` on each call in a recorded run whose right answers are known.

    `root` is the call that started the run. `oracle` returns the right answers to a call, or None.
    """
    for traced in trace.calls.all():
        if traced.end is None:
            continue
        outermost = trace.calls.inner[0]
        first_step, last_step = trace.steps[outermost.start], trace.steps[traced.end]
        call: Call | None
        if traced is outermost and first_step.function == root.function:
            call = root
        else:
            call = _call_at(trace.steps[traced.start], first_step, root, exercise)
        if call and (answers := oracle(call)):
            traced.expected = show_choices(answers)
            with contextlib.suppress(ValueError):  # The verdict stays unknown.
                traced.is_right = _returns_one_of(last_step, answers)


def _returns_one_of(step: TraceStep, answers: Sequence[Any]) -> bool:
    """Return whether a step of a recorded run is a `return` of one of these answers.

    Raise ValueError if the returned value cannot be parsed from its recorded text.
    """
    return step.event == "return" and any(same(_parse_value(step.value), each) for each in answers)


def _practice_oracle(practice: Practice) -> Oracle:
    """Return a function that gives the right answers to a call, or None if it does not know them.

    It knows only the practice inputs that a student may see.
    """
    cases = (*practice.extra, *practice.cases)
    return {case.call: case.answers for case in cases if case.public}.get


def reference_oracle(practice: Practice, exercise: Exercise, sandbox: Sandbox) -> Oracle:
    """Return a function that gives the right answers to a call, or None if it does not know them.

    It looks up the practice inputs that a student may see, and runs the reference on other calls.
    The reference is asked only about a function that has one right answer. A function counts as
    such if it has at least 10 practice inputs, and none of them allows several answers.
    """
    practice_answers = _practice_oracle(practice)
    answer_counts = defaultdict(list)
    for case in (*practice.cases, *practice.extra):
        answer_counts[_signature(case.call)].append(len(case.answers))
    trusted = {
        signature
        for signature, counts in answer_counts.items()
        if len(counts) >= _MIN_CASES_TO_TRUST_REFERENCE and max(counts) == 1
    }

    @cache
    def reference_session() -> PublicSession:
        return PublicSession(load_author_program(exercise.reference, exercise, sandbox))

    @cache
    def answers_to(call: Call) -> Sequence[Any] | None:
        known = practice_answers(call)
        if known or exercise.is_handed_out or _signature(call) not in trusted:
            return known
        with contextlib.suppress(ValueError, Stopped):
            if (answer := reference_session().ask(call)).returned:
                return [literal(show(answer.value, MAX_BYTES))]
        trusted.clear()  # The reference may have timed out, and would do so on the next call too.
        return None

    return answers_to


def _signature(call: Call) -> tuple[str, int]:
    """Return the name of a call's function, and its number of arguments."""
    args, kwargs = call.arguments()
    return call.function, len(args) + len(kwargs)


def lines_of_first_wrong_call(
    program: Program, call: Call, practice: Practice
) -> set[tuple[str, int]]:
    """Run a call, and return the file and number of each line run by the first wrong call in it.

    That is the first call to end with a wrong answer, and may be `call` itself. Lines that run
    inside calls that are known to be right are left out.
    """
    exercise = program.exercise
    uses = exercise.language.uses(program.submission.main.text)
    if not any(name in exercise.wanted for names in uses.values() for name in names):
        return set()  # No inner call could be checked, so a trace would show nothing new.
    trace = trace_call(program, call)
    check_calls(trace, call, exercise, _practice_oracle(practice))
    if not (wrong := trace.calls.first_wrong):
        return set()
    numbers = set(range(wrong.start, wrong.end or 0))
    for inner in wrong.all():
        if inner.is_right:
            numbers -= set(range(inner.start, (inner.end or 0) + 1))
    return {(trace.steps[number].file, trace.steps[number].line) for number in numbers}


def _call_at(step: TraceStep, first_step: TraceStep, root: Call, exercise: Exercise) -> Call | None:
    """Rebuild the call that starts at a step of a recorded run, to look up its right answers.

    Return None unless the function is one that the exercise asks for. Any parameters beyond the
    required ones must also have the values that they had in `first_step`, where the outermost call
    `root` starts.
    """
    wanted = exercise.wanted.get(step.function)
    if not wanted or wanted.parameters is None:
        return None
    count = wanted.required
    required, extra = step.variables[:count], step.variables[count:]
    if extra and (step.function != first_step.function or extra != first_step.variables[count:]):
        return None
    # A trace shows a game or a function only by its type. Assume that it is the root call's.
    root_arguments = getattr(ast.parse(root.text, mode="eval").body, "args", ())
    source_texts = {
        shown: ast.unparse(argument)
        for (_, shown), argument in zip(first_step.variables, root_arguments, strict=False)
    }
    try:
        texts = [source_texts.get(shown) or repr(_parse_value(shown)) for _, shown in required]
        return Call.parse(f"{step.function}({', '.join(texts)})")
    except ValueError:
        return None


def _parse_value(shown: str) -> Any:
    """Parse a value from its text in a recorded run of a program.

    Raise ValueError if the text has been shortened, or is not a Python literal.
    """
    value = literal(shown)
    if "Ellipsis" in repr(value) or (len(shown) >= _MIN_SHORTENED_LENGTH and "..." in shown):
        raise ValueError("the value has been shortened")
    return value
