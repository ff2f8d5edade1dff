"""Adds a counterexample and a diagnosis to a result. Neither ever changes a mark."""

from dataclasses import replace

from grader.causes import Stopped, Uncrossable
from grader.course.exercise import Exercise
from grader.feedback.counterexamples import confirm
from grader.feedback.diagnosis import diagnose, explains
from grader.feedback.observing import behaviour, wrong_answers
from grader.feedback.practice import Mistake, Practice
from grader.program.answers import Answer
from grader.program.program import Program
from grader.program.scoring import Scored
from grader.results import Counterexample, Diagnosis, Result
from grader.sandbox.base import Sandbox
from grader.submissions.model import Submission

_SPARE_FAILURES = 3
"""How many failures are collected when no known mistake can explain the first."""


def with_feedback(
    scored: Scored, submission: Submission, exercise: Exercise, sandbox: Sandbox, practice: Practice
) -> Result:
    try:
        found, named = advise(Program(submission, exercise, sandbox, scored.recipe), practice)
    except (Stopped, Uncrossable):
        return scored.result
    return replace(scored.result, counterexample=found, diagnosis=named)


def advise(program: Program, practice: Practice) -> tuple[Counterexample | None, Diagnosis | None]:
    unnamed = None
    for function in practice.functions:
        wrong, mistake = examine(program, practice, function)
        if mistake:
            found = confirm(program, practice.cases, wrong)
            if found and bool(found.before) != mistake.remembers:
                return found, None  # It only looks like that one.
            return found, Diagnosis(mistake.id, mistake.hint)
        unnamed = unnamed or confirm(program, practice.cases, wrong)
        if any(answer.trial.cause for answer in wrong.values()):
            break  # Another function could take as long again.
    return unnamed, None


def examine(
    program: Program, practice: Practice, function: str
) -> tuple[dict[int, Answer], Mistake | None]:
    """The cases of one function that the program gets wrong, and the mistake that they show."""
    cases = practice.cases
    wrong: dict[int, Answer] = {}
    seen: dict[int, str] = {}
    suspects = list(practice.mistakes)
    for number, answer in wrong_answers(program, cases, function):
        wrong[number], seen[number] = answer, behaviour(answer, cases[number])
        if len(seen) == 1:
            suspects = [each for each in suspects if explains(each, number, seen[number])]
        if not suspects and len(seen) >= _SPARE_FAILURES:
            break
    own = {number for number, case in enumerate(cases) if case.call.function == function}
    return wrong, diagnose(seen, own, suspects)
