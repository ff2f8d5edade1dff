"""Turns a practice input that a program fails into a counterexample that a student can reproduce.

The input is run again in a new host. If it fails only after other calls, those calls are reduced to
a short sequence.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.causes import Cause
from grader.course.practice import Case
from grader.feedback import drawings
from grader.judge.checks.explaining import explain
from grader.judge.checks.practice import ask_practice_case
from grader.results import Counterexample
from grader.sandbox.program.answers import Answer, PublicAnswer
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

_MAX_CASES_TRIED_ALONE = 3
_MAX_EARLIER_CALLS = 4
"""A sequence that needs more calls than this before the failing one is not shown."""
_MAX_REPLAYS = 24


def confirm_counterexample(
    program: Program, cases: Sequence[Case], wrong: Mapping[int, Answer]
) -> Counterexample | None:
    """Return the smallest practice input that fails again in a new host, as a counterexample.

    It may fail alone or after a few other calls. Only inputs that a student may see are tried.
    `wrong` has the program's wrong answers, by their index in `cases`. Return None if no failure
    repeats.
    """
    public = {number: each for number, each in wrong.items() if isinstance(each, PublicAnswer)}
    numbers = list(public)
    for number in numbers[:_MAX_CASES_TRIED_ALONE]:
        case = cases[number]
        is_first_call = not any(_same_function(each, case) for each in cases[:number])
        answer: PublicAnswer | None
        if is_first_call and public[number].trial.cause:
            # This call timed out or crashed in a new host already. A replay would take as long.
            answer = public[number]
        else:
            answer = _replay(program, [case])
        if answer:
            cause, failed_call = explain(program, case.call, case, answer)
            drawing = drawings.draw(program.exercise, cases, {**public, number: answer}, number)
            return Counterexample(failed_call, cause, drawing=drawing)
    return _failing_sequence(program, cases, numbers[0]) if numbers else None


def _same_function(one: Case, other: Case) -> bool:
    return one.call.function == other.call.function


def _replay(program: Program, cases: Sequence[Case]) -> PublicAnswer | None:
    """Run the cases in a new host, and return the answer to the last one if that is wrong.

    Return None if it is right, or if an earlier case times out or crashes.
    """
    session = PublicSession(program)
    for case in cases:
        answer = ask_practice_case(session, case)
        if answer.trial.cause and case is not cases[-1]:
            return None
    return None if answer.meets(cases[-1]) else answer


def _failing_sequence(
    program: Program, cases: Sequence[Case], number: int
) -> Counterexample | None:
    """Return a counterexample in which `cases[number]` fails after a few earlier calls, or None."""
    last = cases[number]
    earlier = [case for case in cases[:number] if case.public and _same_function(case, last)]
    deadline = program.spent + program.limits.cpu_seconds
    answer = _replay(program, [*earlier, last])
    if answer is None:
        return None
    before, answer = _shrink(program, earlier, last, answer, deadline)
    if len(before) > _MAX_EARLIER_CALLS:
        return None

    _, failed_call = explain(program, last.call, last, answer)
    if program.exercise.language.has_top_level:
        imports = (line for case in (*before, last) for line in case.call.imports)
        failed_call = replace(failed_call, imports=tuple(dict.fromkeys(imports)))
    calls_before = tuple(program.spell(case.call.text) for case in before)
    return Counterexample(failed_call, Cause("remembers"), calls_before)


def _shrink(
    program: Program, earlier: list[Case], last: Case, answer: PublicAnswer, deadline: float
) -> tuple[list[Case], PublicAnswer]:
    """Return as few of the `earlier` cases as still make `last` fail, and its wrong answer then.

    This is delta debugging: it removes half of the cases, then a quarter, and so on. It stops when
    the program's used time passes `deadline`.
    """
    kept = earlier
    start, size = 0, (len(kept) + 1) // 2
    for _ in range(_MAX_REPLAYS):
        if len(kept) == 1 or size == 0 or program.spent > deadline:
            break
        shorter = kept[:start] + kept[start + size :]
        if new_answer := _replay(program, [*shorter, last]):
            kept, answer = shorter, new_answer
            size = min(size, (len(kept) + 1) // 2)
        else:
            start += size
        if start >= len(kept):
            start, size = 0, size // 2

    # Halving can keep two calls that fail only together, although some other call would do alone.
    if len(kept) > 1:
        for case in earlier[:_MAX_REPLAYS]:
            if program.spent <= deadline and (new_answer := _replay(program, [case, last])):
                return [case], new_answer
    return kept, answer
