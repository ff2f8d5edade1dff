"""Adds a counterexample and a diagnosis to a result. Neither ever changes a mark."""

from collections.abc import Callable
from dataclasses import replace

from grader.feedback.counterexamples import confirm
from grader.feedback.diagnosis import diagnose, explains
from grader.feedback.observing import behaviour, wrong_answers
from grader.feedback.practice import Mistake, Practice
from grader.program.examples import Answer
from grader.program.program import Program
from grader.results import Counterexample, Diagnosis, Result

_SPARE_FAILURES = 3
"""How many failures are collected when no known mistake can explain the first."""


def concluded(
    result: Result, program: Program | None, practice: Callable[[], Practice | str] | None
) -> Result:
    """With feedback, in the submission's language.

    `practice` gives the data, or else what is wrong with it. The score stands either way.
    """
    if program and practice and not result.all_passed:
        if isinstance(data := practice(), str):
            result = replace(result, warnings=(*result.warnings, f"No counterexample: {data}"))
        else:
            found, named = advise(program, data)
            result = replace(result, counterexample=found, diagnosis=named)
    if program and program.exercise.is_java:
        from grader.judge.dialect import in_java

        return in_java(result, program.exercise)
    return result


def advise(program: Program, practice: Practice) -> tuple[Counterexample | None, Diagnosis | None]:
    unnamed = None
    try:
        for function in practice.functions:
            wrong, mistake = examine(program, practice, function)
            if mistake:
                found = confirm(program, practice.cases, wrong)
                if found and bool(found.before) != mistake.remembers:
                    return found, None  # It only looks like that one.
                return found, Diagnosis(mistake.id, mistake.hint)
            unnamed = unnamed or confirm(program, practice.cases, wrong)
            if any(answer.trial.stopped for answer in wrong.values()):
                break  # Another function could take as long again.
    finally:
        program.forget()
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
