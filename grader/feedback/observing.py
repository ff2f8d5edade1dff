"""Runs a program on practice cases, and notes what it does where it is wrong."""

import math
import zlib
from collections.abc import Iterator, Sequence
from itertools import starmap, takewhile

from grader.feedback.practice import Case
from grader.judge.reuse import call_each
from grader.program.display import as_plain, show
from grader.program.examples import Answer, ask
from grader.program.program import Program, Uncallable

_CONTAINERS = (list, tuple, set, frozenset, dict)


def attempt(program: Program, case: Case) -> Answer:
    # Practice is for advice, so it does not wait as long as a check would.
    answer = ask(program, case.call, wait=program.exercise.spec.limits.cpu_seconds)
    program.link.has_seen_hidden |= not case.public
    return answer


def wrong_answers(
    program: Program, cases: Sequence[Case], function: str
) -> Iterator[tuple[int, Answer]]:
    """Each case of `function` that the program gets wrong, in order, starting in a new host.

    It ends early after a time-out or a crash, which would cost as much on each further case.
    """
    own = {number: case for number, case in enumerate(cases) if case.call.function == function}
    ready = _at_once(program, list(own.values()))
    deadline = program.spent + 2 * program.exercise.spec.limits.cpu_seconds
    for number, case in own.items():
        answer = next(ready, None) or attempt(program, case)
        if isinstance(answer.trial.stopped, Uncallable):
            return
        if not (answer.meets(case) or _is_all_but_zero(answer, case)):
            yield number, answer
        if answer.trial.stopped or program.spent > deadline:
            return


def _is_all_but_zero(answer: Answer, case: Case) -> bool:
    """Java's Double.MIN_VALUE, taken for the lowest number. It is the same mistake as 0."""
    return type(answer.value) is float and abs(answer.value) == math.ulp(0) and 0 in case.answers


def _at_once(program: Program, cases: Sequence[Case]) -> Iterator[Answer]:
    """The answers to the first cases, if they come quickly. Else none, and a new host.

    Only public cases go together: an answer that is shown must not have seen a hidden input.
    """
    plain = takewhile(lambda case: case.public and case.call.packed, cases)
    calls = [case.call for case in plain]
    answers = call_each(program, calls) if calls else None
    if answers is None:
        program.forget()
    return starmap(Answer, answers or ())


def behaviour(answer: Answer, case: Case) -> str:
    """A wrong answer, without the details in which programs with one mistake differ."""
    if answer.trial.stopped:
        return answer.trial.stopped.outcome
    if answer.raised:
        return f"raises {answer.raised.base}{' below zero' * answer.raised.below_zero}"
    if answer.is_among(case.answers) and answer.counted:
        # Which leaves are read is the same in every style. How often they are is not.
        leaves = sorted(set(map(repr, answer.counted.reads)))
        if case.at_most.leaves is None or len(leaves) <= case.at_most.leaves:
            return "too many reads"
        return f"reads {len(leaves)} ({zlib.crc32(' '.join(leaves).encode()):x})"
    value = as_plain(answer.value)
    if type(value) in _CONTAINERS and type(case.answers[0]) is not type(value):
        return f"a {type(value).__name__}"
    if type(value) is float:
        value = round(value, 9)  # The order of a sum changes its last digits.
        value = int(value) if value.is_integer() else value
    if type(value) in (set, frozenset):
        value = sorted(map(show, value))  # Their own order changes from run to run.
    return show(value)
