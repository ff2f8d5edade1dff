"""Runs a program on an exercise's practice inputs, and finds the ones that it gets wrong."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

from grader.causes import UNCALLABLE
from grader.course.practice import Case
from grader.sandbox.program.answers import Answer, PublicAnswer
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import HiddenSession, PublicSession


def ask_practice_case(session: PublicSession, case: Case) -> PublicAnswer:
    """Call the program on one practice input, and return its answer."""
    # A practice input only leads to advice, so the program may not wait as long as in a check.
    return session.ask(case.call, wait=session.program.limits.cpu_seconds)


def wrong_answers(
    program: Program, cases: Sequence[Case], function: str
) -> Iterator[tuple[int, Answer]]:
    """Yield the index and the answer for each practice input that the program gets wrong.

    Only those of `cases` that call `function` are run. They run in order, starting in a new host.
    This stops after a timeout or a crash, because every further input could be just as slow.
    """
    own = {number: case for number, case in enumerate(cases) if case.call.function == function}
    deadline = program.spent + 2 * program.limits.cpu_seconds
    for (number, case), answer in zip(own.items(), _answers(program, [*own.values()]), strict=True):
        cause = answer.trial.cause
        if cause and cause.kind in UNCALLABLE:
            return
        if not (answer.meets(case) or _is_smallest_float_for_zero(answer, case)):
            yield number, answer
        if cause or program.spent > deadline:
            return


def _answers(program: Program, cases: Sequence[Case]) -> Iterator[Answer]:
    """Yield the program's answer to each practice input in `cases`.

    The inputs that a student may see must come before the hidden ones. To save time, as many as
    possible are sent to the host in one message.
    """
    session = PublicSession(program)
    public = list(takewhile(lambda case: case.public, cases))
    plain = [case.call for case in takewhile(lambda case: case.call.packed, public)]
    in_bulk = session.ask_each(plain) if plain else []
    yield from in_bulk
    for case in public[len(in_bulk) :]:
        yield ask_practice_case(session, case)
    hidden = HiddenSession(session)
    for case in cases[len(public) :]:
        yield hidden.ask(case.call, wait=program.limits.cpu_seconds)


def _is_smallest_float_for_zero(answer: Answer, case: Case) -> bool:
    """Return whether the answer is the smallest positive float, where 0 is expected.

    Students mistake Java's Double.MIN_VALUE for the lowest number. That is the same mistake as
    starting from 0, so the two answers are treated as equal.
    """
    return type(answer.value) is float and abs(answer.value) == math.ulp(0) and 0 in case.answers
