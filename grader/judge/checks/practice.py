"""Runs a program on the practice inputs, and finds those that it answers wrongly."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

from grader.causes import UNCALLABLE
from grader.course.practice import Case
from grader.sandbox.program.answers import Answer, PublicAnswer
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import HiddenSession, PublicSession


def attempt(session: PublicSession, case: Case) -> PublicAnswer:
    # Practice is for advice, so it does not wait as long as a check would.
    return session.ask(case.call, wait=session.program.limits.cpu_seconds)


def wrong_answers(
    program: Program, cases: Sequence[Case], function: str
) -> Iterator[tuple[int, Answer]]:
    """Each case of `function` that the program gets wrong, in order, starting in a new host.

    It ends early after a time-out or a crash, which would cost as much on each further case.
    """
    own = {number: case for number, case in enumerate(cases) if case.call.function == function}
    deadline = program.spent + 2 * program.limits.cpu_seconds
    for (number, case), answer in zip(own.items(), _answers(program, [*own.values()]), strict=True):
        cause = answer.trial.cause
        if cause and cause.kind in UNCALLABLE:
            return
        if not (answer.meets(case) or _is_all_but_zero(answer, case)):
            yield number, answer
        if cause or program.spent > deadline:
            return


def _answers(program: Program, cases: Sequence[Case]) -> Iterator[Answer]:
    """The public cases come first. As many as can go in one message do."""
    session = PublicSession(program)
    public = list(takewhile(lambda case: case.public, cases))
    plain = [case.call for case in takewhile(lambda case: case.call.packed, public)]
    yield from (at_once := session.ask_each(plain) if plain else [])
    yield from (attempt(session, case) for case in public[len(at_once) :])
    hidden = HiddenSession(session)
    yield from (hidden.ask(c.call, wait=program.limits.cpu_seconds) for c in cases[len(public) :])


def _is_all_but_zero(answer: Answer, case: Case) -> bool:
    """Java's Double.MIN_VALUE, taken for the lowest number. It is the same mistake as 0."""
    return type(answer.value) is float and abs(answer.value) == math.ulp(0) and 0 in case.answers
