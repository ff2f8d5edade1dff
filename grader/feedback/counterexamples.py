"""Confirms a failing practice case from a fresh start, so that a student can repeat it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.causes import Cause
from grader.course.practice import Case
from grader.feedback import drawings
from grader.judge.checks.explaining import explain
from grader.judge.checks.practice import attempt
from grader.results import Counterexample
from grader.sandbox.program.answers import Answer, PublicAnswer
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

_TRIED_ALONE = 3
_MOST_BEFORE = 4
_MOST_REPLAYS = 24


def confirm(
    program: Program, cases: Sequence[Case], wrong: Mapping[int, Answer]
) -> Counterexample | None:
    """The smallest public case among `wrong` that fails again, alone or after a few others."""
    shown = {number: each for number, each in wrong.items() if isinstance(each, PublicAnswer)}
    numbers = list(shown)
    for number in numbers[:_TRIED_ALONE]:
        case = cases[number]
        is_first = number == next(n for n, c in enumerate(cases) if _alike(c, case))
        # A first call that timed out was made in a fresh host, and would take as long again.
        is_known = is_first and shown[number].trial.cause
        answer = shown[number] if is_known else _replay(program, [case])
        if answer:
            cause, made = explain(program, case.call, case, answer)
            drawing = drawings.draw(program.exercise, cases, {**shown, number: answer}, number)
            return Counterexample(made, cause, drawing=drawing)
    return _sequence(program, cases, numbers[0]) if numbers else None


def _alike(one: Case, other: Case) -> bool:
    return one.call.function == other.call.function


def _replay(program: Program, cases: Sequence[Case]) -> PublicAnswer | None:
    """The answer to the last case after a fresh start, if it is wrong."""
    session = PublicSession(program)
    for case in cases:
        answer = attempt(session, case)
        if answer.trial.cause and case is not cases[-1]:
            return None
    return None if answer.meets(cases[-1]) else answer


def _sequence(program: Program, cases: Sequence[Case], number: int) -> Counterexample | None:
    """Cut down the calls that came before a case, for as long as it still fails."""
    last = cases[number]
    before = earlier = [case for case in cases[:number] if case.public and _alike(case, last)]
    deadline = program.spent + program.limits.cpu_seconds
    answer = _replay(program, [*before, last])
    size, start = (len(before) + 1) // 2, 0
    for _ in range(_MOST_REPLAYS):
        if answer is None or len(before) == 1 or size == 0 or program.spent > deadline:
            break
        shorter = before[:start] + before[start + size :]
        if again := _replay(program, [*shorter, last]):
            before, answer = shorter, again
            size = min(size, (len(before) + 1) // 2)
        else:
            start += size
        if start >= len(before):
            size, start = size // 2, 0
    # Halving can keep two calls that fail only together, where some other would do alone.
    for case in earlier[:_MOST_REPLAYS] if answer and len(before) > 1 else ():
        if program.spent <= deadline and (again := _replay(program, [case, last])):
            before, answer = [case], again
            break
    if answer is None or len(before) > _MOST_BEFORE:
        return None
    _, made = explain(program, last.call, last, answer)
    if program.exercise.language.has_top_level:
        imports = (line for case in (*before, last) for line in case.call.imports)
        made = replace(made, imports=tuple(dict.fromkeys(imports)))
    return Counterexample(
        made, Cause("remembers"), tuple(program.spell(case.call.text) for case in before)
    )
