"""Grades in a handout: the visible checks and the practice inputs, with no hidden suite."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import NoReturn

from grader.course import handout
from grader.course.exercise import Exercise
from grader.errors import counted
from grader.feedback.observing import attempt, wrong_answers
from grader.feedback.practice import Practice
from grader.feedback.store import practice_for
from grader.judge.grading import blank_of, fill_in
from grader.judge.plan import visible_steps
from grader.languages.source import Submission
from grader.program.checks import mark_steps
from grader.program.examples import explain
from grader.program.program import Program
from grader.results import WAITING, Check, Result, total
from grader.sandbox.base import Sandbox


def rehearse(
    exercise: Exercise, sandbox: Sandbox, fetch: Callable[[], Submission]
) -> tuple[Result, Program | None]:
    """As `judge.grading.grade`."""
    shares, steps = exercise.handout.shares, visible_steps(exercise)
    if len(shares) != len(steps) or total(shares) > exercise.spec.points:
        raise handout.damaged(exercise.public / "exercise.yaml")
    steps = [
        replace(step, check=replace(step.check, max_score=share))
        for step, share in zip(steps, shares, strict=True)
    ]
    practice = practice_for(exercise, sandbox)
    drills = {name: _drill(name, practice) for name in practice.functions}
    cause = "These wait for your teacher's run."
    waiting = Check(WAITING, WAITING, True, exercise.spec.points - total(shares), cause=cause)

    def marking(program: Program) -> tuple[Check, ...]:
        visible = mark_steps(steps, program, _no_tests)
        drilled = [_practise(program, practice, name, check) for name, check in drills.items()]
        return *visible, *drilled, waiting

    blank = blank_of(
        exercise, [*(step.check for step in steps), *drills.values(), waiting], sandbox
    )
    pending = waiting.max_score + exercise.spec.max_score - exercise.spec.points
    return fill_in(replace(blank, pending=pending), exercise, sandbox, fetch, marking)


def _no_tests(*_: object) -> NoReturn:
    raise AssertionError("a handout has no hidden tests")


def _drill(function: str, practice: Practice) -> Check:
    count = sum(case.call.function == function for case in practice.cases)
    name = f"practice: {function} ({counted(count, 'input')})"
    return Check(name, name, False, Fraction(0))


def _practise(program: Program, practice: Practice, function: str, check: Check) -> Check:
    cases = practice.cases
    if program.offers(function):
        number, answer = next(wrong_answers(program, cases, function), (0, None))
        if answer is None:
            return replace(check, outcome="passed")
    else:
        number = next(n for n, case in enumerate(cases) if case.call.function == function)
        answer = attempt(program, cases[number])
    outcome, cause, _ = explain(program, cases[number].call, cases[number], answer)
    return replace(check, outcome=outcome, cause=cause)
